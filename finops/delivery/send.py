"""Sends the statements and alerts that have not been sent, and remembers them."""

from contextlib import nullcontext
from dataclasses import dataclass, field

import msgspec

from finops.common.days import iso_time, now
from finops.common.errors import ConfigError, FinopsError
from finops.config.workspace import Workspace
from finops.delivery.mail import send_mail
from finops.delivery.messages import DeliveryError, Message, alerts
from finops.delivery.statement_mails import statement_mails
from finops.delivery.webhook import Poster
from finops.store.atomic import read_json, write_atomically
from finops.store.data_folder import DataFolder
from finops.store.digests import fingerprint
from finops.views.report import open_report


@dataclass
class Outcome:
    failures: list[FinopsError]
    sent: list[Message] = field(default_factory=list)
    sent_before: int = 0

    def raise_failures(self) -> None:
        if self.failures:
            kind = ConfigError if all(isinstance(one, ConfigError) for one in self.failures) else FinopsError
            raise kind("\n".join([*dict.fromkeys(map(str, self.failures)), "What failed is tried again next time."]))


class Channels:
    """One failure stops no other message, but a channel that is down is not tried again."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._delivery = workspace, workspace.settings.delivery
        self._poster = self._delivery.webhook and Poster(workspace, self._delivery.webhook)
        self._down: set[str] = set()
        self.failures: list[FinopsError] = []

    def deliver(self, message: Message) -> bool:
        """Returns False if the message has failed. A message without a recipient goes to the webhook."""
        channel = "smtp" if message.recipient else "webhook"
        if channel in self._down:
            return False
        try:
            if message.recipient and self._delivery.smtp:
                send_mail(self._workspace, self._delivery.smtp, message)
            elif not message.recipient and self._poster:
                self._poster.post(message)
        except (DeliveryError, ConfigError) as failure:
            self.failures.append(failure)
            if isinstance(failure, ConfigError) or failure.is_channel_down:
                self._down.add(channel)
            return False
        return True


def pending_messages(workspace: Workspace, month: str | None) -> list[Message]:
    """Without a month, statements are for the latest one that has all its days."""
    delivery = workspace.settings.delivery
    messages: list[Message] = []
    with open_report(workspace) as report:
        month = month or max(report.whole_months, default=None)
        if delivery.webhook:
            messages += alerts(report, workspace.settings.currency, delivery.webhook.idle_gpu_hours)
        if delivery.smtp and month:
            messages += statement_mails(workspace, report, month)
    return messages


def send(workspace: Workspace, month: str | None = None, *, dry_run: bool = False, again: bool = False) -> Outcome:
    """`again` repeats the statements, not the alerts."""
    delivery, path, channels = workspace.settings.delivery, workspace.data_dir / "sent.json", Channels(workspace)
    outcome = Outcome(channels.failures)
    if not (delivery.smtp or delivery.webhook):
        return outcome
    # An attachment is read when its mail goes, so no run may publish other figures than the mail's text has.
    with nullcontext() if dry_run else DataFolder(workspace).lock():
        messages = pending_messages(workspace, month)
        record = read_json(path, dict[str, str], cure="Restore it, or delete it to send everything again.") or {}
        for message in messages:
            # The key is hashed, so that the record holds no address.
            key = fingerprint(message.key)
            if key in record and not (again and message.recipient):
                outcome.sent_before += 1
            elif dry_run:
                outcome.sent.append(message)
            elif channels.deliver(message):
                record[key] = iso_time(now())
                write_atomically(path, msgspec.json.encode(record))
                outcome.sent.append(message)
    return outcome
