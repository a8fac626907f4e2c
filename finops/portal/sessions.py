"""Seals who is signed in into one cookie, which any replica can open, also after a restart."""

import base64
import hashlib
import json
import zlib
from collections.abc import Callable
from typing import Any, NamedTuple

from cachetools import TTLCache
from cryptography.fernet import Fernet, InvalidToken

from finops.config.portal import Oidc
from finops.config.settings import Settings

_LARGEST_COOKIE = 3000
"""A proxy such as nginx allows 4 kB for all headers of an answer."""
_GROUPS_KEPT = 20


class Session(NamedTuple):
    users: list[str]
    groups: list[str]
    note: str = ""
    """A viewer who is refused is told this about their groups."""
    id_token: str = ""
    nonce: str = ""


class Sessions:
    def __init__(self, settings: Callable[[], Settings], oidc: Oidc, secret: str) -> None:
        # Every viewer holds a sealed cookie, so guessing the secret from one must be slow.
        salt = repr([oidc.issuer, oidc.client_id, oidc.groups_claim, oidc.user_claim]).encode()
        key = hashlib.scrypt(secret.encode(), salt=salt, n=2**14, r=8, p=1, dklen=32)
        self._settings, self._fernet = settings, Fernet(base64.urlsafe_b64encode(key))
        self._seconds = round(oidc.session_hours * 3600)
        self._ended: TTLCache[str, bool] = TTLCache(100_000, self._seconds)

    def seal(self, purpose: str, *values: object) -> str:
        return self._fernet.encrypt(zlib.compress(json.dumps([purpose, *values]).encode())).decode()

    def unseal(self, purpose: str, cookie: str, seconds: int | None) -> list[Any] | None:
        try:
            sealed_for, *values = json.loads(zlib.decompress(self._fernet.decrypt(cookie.encode(), seconds)))
        except InvalidToken:
            return None
        return values if sealed_for == purpose else None

    def cookie(self, session: Session) -> str:
        """Where the groups do not fit, each name that the settings list gets one bit, and a few are kept to show."""
        if len(whole := self.seal("session", session, "", "0")) <= _LARGEST_COOKIE:
            return whole
        (version, listed), groups = self._listed(), set(session.groups)
        bits = f"{sum(1 << place for place, name in enumerate(listed) if name in groups):x}"
        note = f"In all, {len(groups)} groups arrived." if len(groups) > _GROUPS_KEPT else session.note
        brief = session._replace(groups=sorted(groups)[:_GROUPS_KEPT], note=note)
        cookie = self.seal("session", brief, version, bits)
        if len(cookie) > _LARGEST_COOKIE:
            cookie = self.seal("session", brief._replace(id_token=""), version, bits)
        return cookie

    def open(self, cookie: str) -> Session | None:
        if not (values := self.unseal("session", cookie, self._seconds)):
            return None
        session, version, bits = Session(*values[0]), values[1], int(values[2], 16)
        current, listed = self._listed() if version else ("", [])
        # Once the settings list other names, only the provider knows which of them are this viewer's.
        if version != current or session.nonce in self._ended:
            return None
        return session._replace(groups=session.groups + [one for at, one in enumerate(listed) if bits >> at & 1])

    def end(self, cookie: str) -> str:
        """Returns the ID token, also of a session that has run out. Only this process remembers the end."""
        if not (values := self.unseal("session", cookie, None)):
            return ""
        session = Session(*values[0])
        self._ended[session.nonce] = True
        return session.id_token

    def _listed(self) -> tuple[str, list[str]]:
        """Returns a digest of the names in `admins` and `viewers`, and those names."""
        settings = self._settings()
        viewers = [name for entry in settings.teams.directory.values() for name in entry.viewers]
        admins = settings.portal.admins if settings.portal else []
        names = sorted({name.removeprefix("group:") for name in admins + viewers})
        return hashlib.sha256(json.dumps(names).encode()).hexdigest(), names
