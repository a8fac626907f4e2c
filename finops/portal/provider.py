"""Asks an OpenID provider who somebody is. Each provider tells that in other places."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from http import HTTPStatus
from typing import Any
from urllib.parse import urljoin

import httpx2
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.starlette_client import OAuth
from authlib.oauth2.claims import JWTClaims
from joserfc.errors import JoseError

from finops.common.figures import printable
from finops.config.portal import Oidc
from finops.config.workspace import Workspace
from finops.portal.sessions import Session
from finops.sources.http import trusted_certificates
from finops.views.refusal import RefusalError

Claims = Mapping[str, Any]
NONCE_MARK = "portal-"
"""The ID token of a browser has this in its nonce. Signing out puts it into an address, so it opens nothing."""
_REFUSED = (AuthlibBaseError, JoseError, KeyError, ValueError)
_TOO_MANY_GROUPS = "The provider left the groups out of the token, as there are too many."
_log = logging.getLogger(__name__)


class Provider:
    def __init__(self, workspace: Workspace, oidc: Oidc, secret: str) -> None:
        self._oidc = oidc
        self.client: Any = OAuth().register(
            "provider",
            client_id=oidc.client_id,
            client_secret=secret,
            server_metadata_url=f"{oidc.issuer}/.well-known/openid-configuration",
            client_kwargs={
                "code_challenge_method": "S256",
                "timeout": oidc.timeout_seconds,
                "verify": trusted_certificates(workspace, oidc.ca_file, "portal.oidc"),
            },
        )

    async def bearer_of(self, token: str) -> Session:
        """Any client may have asked for the token, which is an ID token or an access token for our audience."""
        if token.count(".") != 2:
            raise AuthlibBaseError("unknown_key")
        audiences = [self._oidc.client_id, *self._oidc.audience]
        claims = await self._verified(token, aud={"essential": True, "values": audiences})
        if "events" in claims or str(claims.get("nonce")).startswith(NONCE_MARK):
            raise AuthlibBaseError("not_a_token_for_programs")
        note = _TOO_MANY_GROUPS if self._has_too_many(claims) else ""
        return Session(self._users(claims), self._groups(claims), note)

    async def person_of(self, token: Claims, nonce: str) -> Session:
        """Many providers keep the ID token small, and tell the rest only when asked."""
        id_token = token["id_token"]
        claims = await self.client.parse_id_token(token, nonce)
        groups, more, note = self._groups(claims), {}, ""
        lacks_user = self._oidc.user_claim and not _claim(claims, self._oidc.user_claim)
        userinfo = self.client.server_metadata.get("userinfo_endpoint")
        if userinfo and (not groups or lacks_user or "email_verified" not in claims):
            try:
                # Given the claims, Authlib checks that the answer is about the same person.
                more = await self.client.userinfo(token={**token, "userinfo": claims})
            except (httpx2.HTTPError, *_REFUSED) as fault:
                if not groups:
                    raise
                _log.warning(f"portal.oidc: userinfo failed ({type(fault).__name__}), so only the ID token counts.")
        groups = groups or self._groups(more)
        if not groups and self._has_too_many(claims):
            groups = await self._groups_in_graph(userinfo or "", token)
            note = "" if groups else f"{_TOO_MANY_GROUPS} The server's log has the cure."
        elif not groups:
            # Keycloak's roles are only in the access token. That of other providers may be opaque.
            with suppress(*_REFUSED):
                groups = self._groups(await self._verified(token["access_token"], sub={"value": claims["sub"]}))
        return Session(self._users(claims, more), groups, note, id_token, nonce)

    async def _groups_in_graph(self, userinfo: str, token: Claims) -> list[str]:
        """Entra ID's own pointer names a retired service. Its userinfo is a part of Microsoft Graph in every cloud."""
        try:
            address = urljoin(userinfo, "/v1.0/me/getMemberObjects")
            answer = await self.client.post(address, token=token, json={"securityEnabledOnly": False})
            return _claim(answer.raise_for_status().json(), "value")
        except (httpx2.HTTPError, *_REFUSED):
            _log.warning(
                f"portal.oidc: {_TOO_MANY_GROUPS} Microsoft Graph did not list them. Add User.Read to `scopes`, or "
                "let the provider send only the groups that are assigned to the application."
            )
            return []

    async def _verified(self, token: str, **wanted: object) -> Claims:
        options = {name: {"essential": True} for name in ("iss", "sub", "exp")} | wanted
        claims: Claims = await self.client.parse_id_token({"id_token": token}, None, options, JWTClaims)
        return claims

    def _users(self, *told: Claims) -> list[str]:
        """Some providers let people choose their own name or address, so those count only if verified or named."""
        named = [user for one in told for user in _claim(one, self._oidc.user_claim or "")]
        verified = [user for one in told if one.get("email_verified") is True for user in _claim(one, "email")]
        return list(dict.fromkeys([*named, *verified, told[0]["sub"]]))

    def _groups(self, claims: Claims) -> list[str]:
        return _claim(claims, self._oidc.groups_claim)

    def _has_too_many(self, claims: Claims) -> bool:
        return self._oidc.groups_claim in (claims.get("_claim_names") or ())

    @contextmanager
    def asking(self, failure: str) -> Iterator[None]:
        try:
            yield
        except httpx2.HTTPError as fault:
            _log.warning(f"portal.oidc: {self._oidc.issuer} failed ({type(fault).__name__}). Check issuer and ca_file.")
            raise RefusalError(HTTPStatus.BAD_GATEWAY, "The provider that signs people in does not answer.") from None
        except _REFUSED as fault:
            # Only its code and the name of a claim: the rest may quote a token.
            code = printable(getattr(fault, "error", None) or type(fault).__name__)[:60]
            claim = f" ({name})" if (name := getattr(fault.__cause__, "claim", None)) else ""
            cure = " Set `scopes` to those that the client was given." if code == "invalid_scope" else ""
            _log.warning(f"portal.oidc: {failure} The reason is {code}{claim}.{cure}")
            raise RefusalError(HTTPStatus.UNAUTHORIZED, f"{failure} The server's log says why.") from None


def _claim(claims: Claims, name: str) -> list[str]:
    """Dots lead into an object, as in Keycloak's realm_access.roles."""
    value: Any = claims
    for step in [name] if name in claims else name.split("."):
        value = value.get(step) if isinstance(value, Mapping) else None
    return [one for one in (value if isinstance(value, list) else [value]) if one and isinstance(one, str)]
