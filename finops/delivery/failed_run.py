"""Tells the webhook and the operators that a run failed."""

from dataclasses import replace

from finops.common.errors import ConfigError, FinopsError
from finops.config.workspace import Workspace
from finops.delivery.mail import send_mail
from finops.delivery.messages import DeliveryError, Message
from finops.delivery.webhook import Poster


def report_failed_run(workspace: Workspace, message: Message) -> None:
    """One channel or address that fails stops no other."""
    delivery = workspace.settings.delivery
    failures: list[FinopsError] = []
    if delivery.webhook:
        try:
            Poster(workspace, delivery.webhook).post(message)
        except (DeliveryError, ConfigError) as failure:
            failures.append(failure)
    if delivery.smtp:
        for operator in dict.fromkeys(delivery.operators):
            try:
                send_mail(workspace, delivery.smtp, replace(message, recipient=operator))
            except (DeliveryError, ConfigError) as failure:
                failures.append(failure)
                if isinstance(failure, ConfigError) or failure.is_channel_down:
                    break
    if failures:
        raise FinopsError("\n".join(map(str, failures)))
