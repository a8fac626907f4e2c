"""Posts messages to a Slack-compatible webhook, at its pace. No error repeats its address."""

from time import monotonic, sleep

import httpx

from finops.config.delivery import Webhook
from finops.config.workspace import Workspace
from finops.delivery.messages import DeliveryError, Message
from finops.sources.http import retry_after, secret_from_environment, trusted_certificates

SECONDS_APART = 1.0
MOST_TRIES = 4
MOST_SECONDS_HELD_UP = 300.0


class Poster:
    """One for all the messages of a run, so that its waits are bounded as a whole."""

    def __init__(self, workspace: Workspace, webhook: Webhook) -> None:
        self._workspace, self._webhook = workspace, webhook
        self._place = f"delivery.webhook ({webhook.url_env})"
        self._free_at = monotonic()
        self._patience = MOST_SECONDS_HELD_UP

    def post(self, message: Message) -> None:
        for tries in range(1, MOST_TRIES + 1):
            response = self._post_once(_plain_text(message))
            if response.is_success:
                return
            status, asked = response.status_code, retry_after(response)
            # After any other failure the message may have arrived, and must not go twice in a row.
            if status != 429 and (status != 503 or asked is None):
                raise DeliveryError(f"{self._place} answered HTTP {status}. Check its address, or try later.")
            wait = max(2.0**tries if asked is None else asked, SECONDS_APART)
            if wait > self._patience:
                break
            self._patience -= wait
            self._free_at = monotonic() + wait
        raise DeliveryError(
            f"{self._place} takes no more messages for now (HTTP {status}). Send again in {wait:,.0f} s or later.",
            is_channel_down=True,
        )

    def _post_once(self, text: str) -> httpx.Response:
        url = secret_from_environment(self._webhook.url_env, self._place)
        trust = trusted_certificates(self._workspace, self._webhook.ca_file, self._place)
        if (wait := self._free_at - monotonic()) > 0:
            sleep(wait)
        try:
            body = {"text": text, "mrkdwn": False}
            return httpx.post(url, json=body, timeout=self._webhook.timeout_seconds, verify=trust)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise DeliveryError(
                f"{self._place} failed ({type(error).__name__}). Check its address.", is_channel_down=True
            ) from None
        finally:
            self._free_at = monotonic() + SECONDS_APART


def _plain_text(message: Message) -> str:
    """Slack and its kin read <...> as a link or a mention, and some read a bare @ as one."""
    text = f"{message.title}\n{message.text}"
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;").replace("@", "@\u200b")
