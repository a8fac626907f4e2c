"""SMTP and the webhook. Neither repeats a password or the webhook's address."""

import mimetypes
import smtplib
import ssl
from contextlib import closing, suppress
from email.message import EmailMessage
from email.utils import formatdate, make_msgid

import httpx

from finops.common.errors import FinopsError
from finops.config.delivery import Smtp, Webhook
from finops.config.workspace import Workspace
from finops.delivery.messages import Message
from finops.sources.http import secret_from_environment, trusted_certificates

_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


class DeliveryError(FinopsError):
    def __init__(self, message: str, *, is_channel_down: bool = False) -> None:
        super().__init__(message)
        self.is_channel_down = is_channel_down


def send_mail(workspace: Workspace, smtp: Smtp, message: Message) -> None:
    place = f"delivery.smtp ({smtp.host}:{smtp.port})"
    mail = _compose(smtp, message)
    password = secret_from_environment(smtp.password_env, place) if smtp.password_env else ""
    try:
        with closing(_connect(workspace, smtp, place)) as server:
            if smtp.username:
                server.login(smtp.username, password)
            server.send_message(mail, smtp.sender, [str(message.recipient)])
            # The mail has been accepted, whatever happens to the goodbye.
            with suppress(OSError):
                server.quit()
    except smtplib.SMTPAuthenticationError:
        raise DeliveryError(
            f"{place} refused the login. Check username and {smtp.password_env}.", is_channel_down=True
        ) from None
    except (smtplib.SMTPRecipientsRefused, smtplib.SMTPDataError):
        raise DeliveryError(f"{place} refused the mail to {message.recipient}. Check the address.") from None
    except OSError as error:
        cure = (
            "Name its CA in ca_file."
            if isinstance(error, ssl.SSLCertVerificationError)
            else "Check host, port, security and sender."
        )
        raise DeliveryError(f"{place} failed ({type(error).__name__}). {cure}", is_channel_down=True) from None


def _connect(workspace: Workspace, smtp: Smtp, place: str) -> smtplib.SMTP:
    if smtp.security == "none":
        return smtplib.SMTP(smtp.host, smtp.port, timeout=smtp.timeout_seconds)
    context = trusted_certificates(workspace, smtp.ca_file, place)
    if smtp.security == "tls":
        return smtplib.SMTP_SSL(smtp.host, smtp.port, timeout=smtp.timeout_seconds, context=context)
    server = smtplib.SMTP(smtp.host, smtp.port, timeout=smtp.timeout_seconds)
    try:
        server.starttls(context=context)
    except OSError:
        server.close()
        raise
    return server


def _compose(smtp: Smtp, message: Message) -> EmailMessage:
    mail = EmailMessage()
    mail["From"], mail["To"] = smtp.sender, message.recipient
    # A name that looks like an encoded word would be decoded, line breaks and all.
    mail["Subject"] = message.title.replace("=?", "= ?")
    mail["Date"], mail["Message-ID"] = formatdate(usegmt=True), make_msgid(domain=smtp.sender.partition("@")[2])
    mail.set_content(message.text)
    for path in message.attachments:
        kind, _, subtype = (mimetypes.types_map.get(path.suffix) or _XLSX).partition("/")
        try:
            mail.add_attachment(path.read_bytes(), maintype=kind, subtype=subtype, filename=path.name)
        except FileNotFoundError:
            raise DeliveryError(f"{path} is missing. `finops run` writes it again.") from None
    return mail


def post_alert(workspace: Workspace, webhook: Webhook, message: Message) -> None:
    place = f"delivery.webhook ({webhook.url_env})"
    url = secret_from_environment(webhook.url_env, place)
    # Slack and its kin read <...> as a link or a mention, and some read a bare @ as one.
    text = (
        f"{message.title}\n{message.text}".replace("&", "&amp;")
        .replace("<", "&lt;")
        .replace(">", "&gt;")
        .replace("@", "@\u200b")
    )
    try:
        trust = trusted_certificates(workspace, webhook.ca_file, place)
        response = httpx.post(url, json={"text": text, "mrkdwn": False}, timeout=webhook.timeout_seconds, verify=trust)
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise DeliveryError(
            f"{place} failed ({type(error).__name__}). Check its address.", is_channel_down=True
        ) from None
    if not response.is_success:
        raise DeliveryError(f"{place} answered HTTP {response.status_code}. Check its address, or try later.")
