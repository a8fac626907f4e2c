"""Asks a server over HTTP, with time limits, bounded retries, and errors that never repeat a secret."""

import io
import os
import re
import ssl
import time
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from datetime import UTC
from email.utils import parsedate_to_datetime
from functools import cache
from typing import TYPE_CHECKING, TypeVar

import msgspec
import stamina

from finops import __version__
from finops.common.days import now
from finops.common.errors import ConfigError, SourceError
from finops.config.sources import Source
from finops.config.workspace import Workspace

# httpx takes a tenth of a second to import, so it is loaded only once a source has a server.
if TYPE_CHECKING:
    import httpx

T = TypeVar("T")
Params = Mapping[str, str | int | list[str]]

MAX_RESPONSE_BYTES = 2**30
MAX_RETRY_AFTER_SECONDS = 120.0

# A failure is reported once, when the retries are used up.
stamina.instrumentation.set_on_retry_hooks([])


class RequestError(SourceError):
    def __init__(self, message: str, *, retry: bool | float = False, status: int | None = None, body: str = "") -> None:
        super().__init__(message)
        self.retry = retry
        self.status = status
        self.body = body


def secret_from_environment(variable: str, place: str) -> str:
    value = os.environ.get(variable, "").strip()
    if not value:
        raise ConfigError(f"{place}: the environment variable {variable} is not set. Export it before the run.")
    return value


def is_html(content: bytes) -> bool:
    return content[:200].removeprefix(b"\xef\xbb\xbf").lstrip().startswith(b"<")


class Server(AbstractContextManager["Server"]):
    """A server answers for one source. `place` names it in messages.

    Error bodies are repeated only with `quotes_errors`: a gateway's may hold a prompt.
    The key is a bearer token, unless it goes in `key_header`.
    """

    def __init__(
        self,
        workspace: Workspace,
        source: Source,
        place: str,
        *,
        quotes_errors: bool,
        headers: Mapping[str, str] | None = None,
        key_header: str | None = None,
        key_advice: str = "",
    ) -> None:
        import httpx

        self.place = place
        self._source = source
        self._quotes_errors = quotes_errors
        self._key_advice = key_advice
        secrets = {name: secret_from_environment(variable, place) for name, variable in source.headers_env.items()}
        self._secrets = [*secrets.values(), *source.headers.values()]
        if source.api_key_env:
            key = secret_from_environment(source.api_key_env, place)
            self._secrets.append(key)
            secrets[key_header or "Authorization"] = key if key_header else f"Bearer {key}"
        sent = {"User-Agent": f"finops/{__version__}", **(headers or {}), **source.headers, **secrets}
        for name, value in sent.items():
            if not (value.isascii() and value.isprintable()):
                raise ConfigError(f"{place}: the value for the header {name} is not one line of ASCII. Set it again.")
        self._client = httpx.Client(
            headers=sent,
            verify=trusted_certificates(workspace, source.ca_file, place),
            timeout=httpx.Timeout(source.timeout_seconds, connect=min(source.timeout_seconds, 10)),
        )

    def __exit__(self, *failure: object) -> None:
        self._client.close()

    def get(self, path: str, params: Params, decode: Callable[[bytes], T]) -> T:
        with_retries = stamina.retry(
            on=lambda error: error.retry if isinstance(error, RequestError) else False,
            attempts=self._source.retries + 1,
            timeout=None,
            wait_initial=0.5,
            wait_max=30,
            wait_jitter=0.25,
        )
        return with_retries(self._get_once)(f"{self._source.url}{path}", {**params, **self._source.params}, decode)

    def _get_once(self, url: str, params: Params, decode: Callable[[bytes], T]) -> T:
        import httpx

        at = f"{self.place}: {url}"
        deadline = time.monotonic() + self._source.timeout_seconds
        try:
            with self._client.stream("GET", url, params=dict(params)) as response:
                body = _download(response, at, deadline)
        except (httpx.TimeoutException, TimeoutError):
            raise RequestError(
                f"{at} gave no whole answer within {self._source.timeout_seconds:g} s. "
                "Check the server, or raise timeout_seconds.",
                retry=True,
            ) from None
        except httpx.ConnectError as error:
            if "CERTIFICATE" in str(error):
                raise RequestError(f"{at} has a certificate that is not trusted. Name its CA in ca_file.") from None
            raise RequestError(f"{at} cannot be reached ({error}). Check the url and the server.", retry=True) from None
        except httpx.HTTPError as error:
            message = f"{at} broke off its answer ({type(error).__name__}). Check the server and any proxy before it."
            raise RequestError(message, retry=True) from None
        if response.status_code != 200:
            raise self._refusal(at, response, body)
        if is_html(body):
            raise RequestError(f"{at} answered with an HTML page, not JSON. Point url at the API, not a UI or a login.")
        try:
            return decode(body)
        except (msgspec.ValidationError, RecursionError):
            raise RequestError(f"{at} answered with JSON of another API. Check the url.") from None
        except (msgspec.DecodeError, UnicodeDecodeError):
            message = f"{at} answered with JSON that is cut off or broken. Check the server and any proxy before it."
            raise RequestError(message, retry=True) from None

    def _refusal(self, at: str, response: "httpx.Response", body: bytes) -> RequestError:
        status = response.status_code
        said = ""
        if self._quotes_errors and status not in (401, 403) and not is_html(body):
            said = body[:2000].decode(errors="replace")
            for secret in filter(None, self._secrets):
                said = said.replace(secret, "[secret]")
            said = re.sub(r"[\s\x00-\x1f]+", " ", said).strip()[:300]
        if status in (401, 403):
            variable = self._source.api_key_env
            cure = f"Check the key in {variable}." if variable else "Set api_key_env to a variable that holds a key."
            cure = f"{cure} {self._key_advice}".strip()
        elif 300 <= status < 400:
            cure = "Redirects are not followed, as they would carry the key along. Set url to the final address."
        elif status == 413:
            cure = "The answer is too large. Raise the limit of the server, or of a proxy before it."
        elif status == 429 or status >= 500:
            cure = "Look at the server's log and load, and run again."
        else:
            cure = "Check that url is the API's base address."
        # A proxy before OpenCost reports its own time-outs as an HTML 404.
        is_passing = status in (408, 429) or status >= 500 or (status == 404 and is_html(body))
        detail = f" ({said})" if said else " with an HTML page" if is_html(body) else ""
        retry = is_passing and (min(retry_after(response) or 0.0, MAX_RETRY_AFTER_SECONDS) or True)
        return RequestError(f"{at} answered HTTP {status}{detail}. {cure}", retry=retry, status=status, body=said)


def _download(response: "httpx.Response", at: str, deadline: float) -> bytes:
    too_large = f"{at} answered with more than {MAX_RESPONSE_BYTES >> 20} MiB. Check the url, or narrow the source."
    if int(response.headers.get("content-length", 0)) > MAX_RESPONSE_BYTES:
        raise RequestError(too_large, status=413)
    body = io.BytesIO()
    for part in response.iter_bytes():
        body.write(part)
        if body.tell() > MAX_RESPONSE_BYTES:
            raise RequestError(too_large, status=413)
        # httpx times each read, so a server that drips would otherwise hold the run for ever.
        if time.monotonic() > deadline:
            raise TimeoutError
    return body.getvalue()


def trusted_certificates(workspace: Workspace, ca_file: str | None, place: str) -> ssl.SSLContext:
    if ca_file is None:
        return _default_certificates()
    try:
        return ssl.create_default_context(cafile=workspace.path(ca_file))
    except OSError:
        raise ConfigError(
            f"{place}: ca_file {workspace.path(ca_file)} is missing or holds no PEM certificate. Mend the path."
        ) from None


@cache
def _default_certificates() -> ssl.SSLContext:
    import httpx

    return httpx.create_ssl_context()


def retry_after(response: "httpx.Response") -> float | None:
    """Returns the seconds that the server asks us to wait, if it says."""
    text = response.headers.get("retry-after", "").strip()
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", text):
        return float(text)
    try:
        moment = parsedate_to_datetime(text)
    except (TypeError, ValueError, OverflowError):
        return None
    # One of HTTP's three forms of date names no zone, and means UTC.
    return max((moment.replace(tzinfo=moment.tzinfo or UTC) - now()).total_seconds(), 0.0)
