"""Sends a message by SMTP. No error repeats the password."""

import logging
import mimetypes
import re
import smtplib
import ssl
from contextlib import closing, suppress
from email.message import EmailMessage
from email.utils import formatdate, make_msgid
from pathlib import Path

from finops.config.delivery import Smtp
from finops.config.workspace import Workspace
from finops.delivery.messages import DeliveryError, Message
from finops.render.xlsx import XLSX_TYPE
from finops.sources.http import secret_from_environment, trusted_certificates

_TOO_LARGE = 552
_log = logging.getLogger(__name__)


class _TooLargeError(DeliveryError):
    pass


def send_mail(workspace: Workspace, smtp: Smtp, message: Message) -> None:
    """If the server finds the mail too large, it goes again without its largest attachment, and says so."""
    try:
        attached = sorted(message.attachments, key=lambda path: path.stat().st_size)
    except FileNotFoundError as error:
        raise DeliveryError(f"{error.filename} is missing. `finops run` writes it again.") from None
    while True:
        try:
            _submit(workspace, smtp, _compose(smtp, message, attached), str(message.recipient))
            break
        except _TooLargeError:
            if not attached:
                raise
            attached.pop()
    for path in (path for path in message.attachments if path not in attached):
        _log.warning("The mail to %s went without %s, which is too large for the server.", message.recipient, path)


def _submit(workspace: Workspace, smtp: Smtp, mail: EmailMessage, recipient: str) -> None:
    place = f"delivery.smtp ({smtp.host}:{smtp.port})"
    password = secret_from_environment(smtp.password_env, place) if smtp.password_env else ""
    try:
        context = None if smtp.security == "none" else trusted_certificates(workspace, smtp.ca_file, place)
        with closing(_connect(smtp, context)) as server:
            if smtp.security == "starttls":
                server.starttls(context=context)
            if smtp.username:
                server.login(smtp.username, password)
            server.send_message(mail, smtp.sender, [recipient])
            # The mail has been accepted, whatever happens to the goodbye.
            with suppress(OSError):
                server.quit()
    except smtplib.SMTPAuthenticationError:
        raise DeliveryError(
            f"{place} refused the login. Check username and {smtp.password_env}.", is_channel_down=True
        ) from None
    except OSError as error:
        if getattr(error, "smtp_code", None) == _TOO_LARGE:
            raise _TooLargeError(f"{place} has no room for the mail to {recipient}. Check its limits.") from None
        if isinstance(error, smtplib.SMTPRecipientsRefused | smtplib.SMTPDataError):
            raise DeliveryError(f"{place} refused the mail to {recipient}. Check the address.") from None
        cure = (
            "Name its CA in ca_file."
            if isinstance(error, ssl.SSLCertVerificationError)
            else "Check host, port, security and sender."
        )
        raise DeliveryError(f"{place} failed ({type(error).__name__}). {cure}", is_channel_down=True) from None


def _connect(smtp: Smtp, context: ssl.SSLContext | None) -> smtplib.SMTP:
    if smtp.security == "tls":
        return smtplib.SMTP_SSL(smtp.host, smtp.port, timeout=smtp.timeout_seconds, context=context)
    return smtplib.SMTP(smtp.host, smtp.port, timeout=smtp.timeout_seconds)


def _compose(smtp: Smtp, message: Message, attached: list[Path]) -> EmailMessage:
    mail = EmailMessage()
    mail["From"], mail["To"] = smtp.sender, message.recipient
    # A name that looks like an encoded word would be decoded, line breaks and all.
    mail["Subject"] = message.title.replace("=?", "= ?")
    mail["Date"], mail["Message-ID"] = formatdate(usegmt=True), make_msgid(domain=smtp.sender.partition("@")[2])
    mail.set_content(message.text + _attachment_note(message.attachments, attached))
    for path in (path for path in message.attachments if path in attached):
        kind, _, subtype = (mimetypes.types_map.get(path.suffix) or XLSX_TYPE).partition("/")
        mail.add_attachment(_as_attached(path), maintype=kind, subtype=subtype, filename=path.name)
    return mail


def _as_attached(path: Path) -> bytes:
    """A page loses its links, which lead nowhere outside the exports. Names are escaped, and so hold no tag."""
    content = path.read_bytes()
    return re.sub(rb"<nav\b.*?</nav>|</?a\b[^>]*>", b"", content, flags=re.S) if path.suffix == ".html" else content


def _attachment_note(files: list[Path], attached: list[Path]) -> str:
    if left_out := [path for path in files if path not in attached]:
        names, folder = " and ".join(path.name for path in left_out), "/".join(left_out[0].parts[-4:-1])
        return f"\nToo large for the mail server, and not attached: {names}. See {folder} in the exports.\n"
    return "\nThe statement is attached, as a page and as a spreadsheet.\n" if files else ""
