"""Sends what has not been sent, and remembers it."""

from contextlib import nullcontext
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from finops.common.days import iso_time, now
from finops.common.errors import ConfigError, FinopsError
from finops.config.workspace import Workspace
from finops.delivery.mail import send_mail
from finops.delivery.messages import DeliveryError, Message, alerts
from finops.delivery.statement_mails import statement_mails
from finops.delivery.webhook import Poster
from finops.showback.report import open_report
from finops.store.atomic import locked, write_atomically
from finops.store.digests import fingerprint


@dataclass
class Outcome:
    sent: list[Message] = field(default_factory=list)
    sent_before: int = 0
    failures: list[FinopsError] = field(default_factory=list)

    def raise_failures(self) -> None:
        if self.failures:
            kind = ConfigError if all(isinstance(one, ConfigError) for one in self.failures) else FinopsError
            raise kind("\n".join([*dict.fromkeys(map(str, self.failures)), "What failed is tried again next time."]))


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
    """One failure stops no other message. `again` repeats the statements, not the alerts."""
    delivery, outcome, path = workspace.settings.delivery, Outcome(), workspace.data_dir / "sent.json"
    if not (delivery.smtp or delivery.webhook):
        return outcome
    messages, down = pending_messages(workspace, month), set()
    poster = Poster(workspace, delivery.webhook) if delivery.webhook else None
    with nullcontext() if dry_run else locked(workspace.data_dir / "locks" / "send.lock"):
        record = _read_record(path)
        for message in messages:
            # Hashed, so that the record holds no address.
            key, is_mail = fingerprint(message.key), message.recipient is not None
            if key in record and not (again and is_mail):
                outcome.sent_before += 1
            elif dry_run:
                outcome.sent.append(message)
            elif is_mail not in down:
                try:
                    _deliver(workspace, poster, message)
                except (DeliveryError, ConfigError) as failure:
                    outcome.failures.append(failure)
                    if isinstance(failure, ConfigError) or failure.is_channel_down:
                        down.add(is_mail)
                else:
                    record[key] = iso_time(now())
                    write_atomically(path, msgspec.json.encode(record))
                    outcome.sent.append(message)
    return outcome


def _deliver(workspace: Workspace, poster: Poster | None, message: Message) -> None:
    delivery = workspace.settings.delivery
    if message.recipient and delivery.smtp:
        send_mail(workspace, delivery.smtp, message)
    elif poster:
        poster.post(message)


def _read_record(path: Path) -> dict[str, str]:
    try:
        return msgspec.json.decode(path.read_bytes(), type=dict[str, str])
    except FileNotFoundError:
        return {}
    except msgspec.DecodeError:
        raise FinopsError(f"{path} is damaged. Restore it, or delete it to send everything again.") from None
