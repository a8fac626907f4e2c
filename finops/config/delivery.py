"""Declares the `delivery` of finops.yaml, which says where statements and alerts go."""

from typing import Annotated, Literal

from pydantic import Field

from finops.config.fields import Cron, KeyedError, Number, OneOrMany, PositiveNumber, Section, Text, check, matching
from finops.config.sources import Variable

_ADDRESS_CURE = "{text!r} is not an e-mail address. Write one address as team@example.com"
Address = Annotated[Text, matching(r"[\w.+'&=/-]+@[\w.-]+", _ADDRESS_CURE)]


class Smtp(Section):
    host: Text
    port: int = Field(default=587, ge=1, le=65535)
    security: Literal["starttls", "tls", "none"] = "starttls"
    sender: Address
    username: Text | None = None
    password_env: Variable | None = None
    ca_file: Text | None = None
    timeout_seconds: PositiveNumber = 30

    @check
    def _can_log_in(self) -> None:
        if bool(self.username) != bool(self.password_env):
            raise ValueError("needs both username and password_env, or neither")
        if self.username and self.security == "none":
            raise KeyedError("security", "would send the password in the clear. Use starttls or tls")


class Webhook(Section):
    url_env: Variable
    """The address is itself the secret."""
    ca_file: Text | None = None
    timeout_seconds: PositiveNumber = 30
    idle_gpu_hours: Number = 24


class Delivery(Section):
    smtp: Smtp | None = None
    webhook: Webhook | None = None
    operators: OneOrMany[Address] = []
    """These addresses are mailed when a run fails."""
    cron: Cron = "0 7 * * *"

    @check
    def _can_mail_operators(self) -> None:
        if self.operators and not self.smtp:
            raise KeyedError("operators", "cannot be mailed without a server. Add delivery.smtp")
