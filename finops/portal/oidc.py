"""Signs people in at an OpenID provider. Sessions stay in memory: the cookie is only a random token."""

import logging
import secrets
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from http import HTTPStatus
from typing import Any
from urllib.parse import urlencode

import httpx2
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.starlette_client import OAuth
from authlib.oidc.core import CodeIDToken
from joserfc.errors import JoseError
from starlette.middleware import Middleware
from starlette.middleware.sessions import SessionMiddleware
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import BaseRoute, Mount, Route

from finops.common.figures import printable
from finops.config.portal import Oidc
from finops.config.workspace import Workspace
from finops.portal.layout import notice
from finops.portal.sign_in import SignIn
from finops.sources.http import secret_from_environment, trusted_certificates
from finops.views.access import Identity
from finops.views.refusal import RefusalError

COOKIE = "finops_session"
_SIGN_IN_SECONDS = 900
_LONGEST_RETURN = 1500
"""It waits in a cookie."""
_log = logging.getLogger(__name__)


class OpenId(SignIn):
    def __init__(self, workspace: Workspace, oidc: Oidc, url: str | None) -> None:
        self._oidc, self._url = oidc, url
        self._sessions: dict[str, tuple[float, Identity]] = {}
        self._provider: Any = OAuth().register(
            "provider",
            client_id=oidc.client_id,
            client_secret=secret_from_environment(oidc.client_secret_env, "portal.oidc"),
            server_metadata_url=f"{oidc.issuer}/.well-known/openid-configuration",
            client_kwargs={
                "code_challenge_method": "S256",
                "timeout": oidc.timeout_seconds,
                "verify": trusted_certificates(workspace, oidc.ca_file, "portal.oidc"),
            },
        )

    @property
    def routes(self) -> list[BaseRoute]:
        # Holds the state, the nonce and the PKCE verifier while the browser is at the provider.
        pending = Middleware(
            SessionMiddleware,
            secret_key=secrets.token_urlsafe(),
            session_cookie="finops_sign_in",
            max_age=_SIGN_IN_SECONDS,
            path="/auth",
            https_only=self._is_secure,
        )
        routes = [Route("/login", self._login), Route("/callback", self._callback)]
        return [
            Mount("/auth", routes=[*routes, Route("/logout", self._logout, methods=["POST"])], middleware=[pending])
        ]

    @property
    def _is_secure(self) -> bool:
        return (self._url or "").startswith("https:")

    async def identify(self, request: Request) -> Identity:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            with self._asking("The token was not accepted."):
                claims = await self._provider.parse_id_token({"id_token": token}, None, claims_cls=CodeIDToken)
                return self._identity(claims)
        ends, identity = self._sessions.get(request.cookies.get(COOKIE, ""), (0, None))
        if identity is None or ends <= time.time():
            raise RefusalError(HTTPStatus.UNAUTHORIZED, "Nobody is signed in. Sign in, or send a bearer token.")
        return identity

    def invite(self, request: Request) -> Response:
        back = request.url.path + f"?{request.url.query}" * bool(request.url.query)
        return RedirectResponse(f"{self._url or ''}/auth/login?{urlencode({'next': back})}", HTTPStatus.FOUND)

    async def _login(self, request: Request) -> Response:
        callback = f"{self._url or str(request.base_url).rstrip('/')}/auth/callback"
        with self._asking("The sign-in could not be started."):
            offered = (await self._provider.load_server_metadata()).get("scopes_supported", [])
            usual = [one for one in ("profile", "email", "groups") if one in offered]
            scope = " ".join(dict.fromkeys(["openid", *(self._oidc.scopes or usual)]))
            started = await self._provider.create_authorization_url(callback, scope=scope)
        back = request.query_params.get("next", "")
        is_ours = back.startswith("/") and back[1:2] not in ("/", "\\") and back.isprintable()
        back = back if is_ours and len(back) <= _LONGEST_RETURN and not back.startswith("/auth") else "/"
        await self._provider.save_authorize_data(request, redirect_uri=callback, back=back, **started)
        return RedirectResponse(started["url"], HTTPStatus.FOUND)

    async def _callback(self, request: Request) -> Response:
        pending = await self._provider.framework.get_state_data(request.session, request.query_params.get("state"))
        with self._asking("The sign-in failed, or took too long."):
            token = await self._provider.authorize_access_token(request)
            claims = token["userinfo"]
            # Many providers keep the ID token small, and tell the rest only when asked.
            if not _claim(claims, self._oidc.groups_claim) and "userinfo_endpoint" in self._provider.server_metadata:
                claims = {**claims, **await self._provider.userinfo(token=token)}
        now, session, seconds = time.time(), secrets.token_urlsafe(), self._oidc.session_hours * 3600
        self._sessions = {key: held for key, held in self._sessions.items() if held[0] > now}
        self._sessions[session] = now + seconds, self._identity(claims)
        response = RedirectResponse(pending["back"], HTTPStatus.SEE_OTHER)
        response.set_cookie(COOKIE, session, secure=self._is_secure, httponly=True, samesite="lax")
        return response

    async def _logout(self, request: Request) -> Response:
        self._sessions.pop(request.cookies.get(COOKIE, ""), None)
        response = notice("Signed out", "You may still be signed in at your organisation's provider.")
        response.delete_cookie(COOKIE)
        return response

    def _identity(self, claims: Mapping[str, Any]) -> Identity:
        """Some providers let people choose their own name or address, so those count only if verified or named."""
        users = _claim(claims, self._oidc.user_claim) if self._oidc.user_claim else []
        users += _claim(claims, "email") if claims.get("email_verified") is True else []
        return Identity.of([*users, claims["sub"]], _claim(claims, self._oidc.groups_claim))

    @contextmanager
    def _asking(self, failure: str) -> Iterator[None]:
        try:
            yield
        except httpx2.HTTPError as fault:
            _log.warning(f"portal.oidc: {self._oidc.issuer} failed ({type(fault).__name__}). Check issuer and ca_file.")
            raise RefusalError(HTTPStatus.BAD_GATEWAY, "The provider that signs people in does not answer.") from None
        except (AuthlibBaseError, JoseError, KeyError, ValueError) as fault:
            # Only its code: the rest may quote a token.
            code = printable(getattr(fault, "error", None) or type(fault).__name__)[:60]
            _log.warning(f"portal.oidc: {failure} The reason is {code}.")
            raise RefusalError(HTTPStatus.UNAUTHORIZED, f"{failure} The server's log says why.") from None


def _claim(claims: Mapping[str, Any], name: str) -> list[str]:
    """Dots lead into an object, as in Keycloak's realm_access.roles."""
    value: Any = claims
    for step in [name] if name in claims else name.split("."):
        value = value.get(step) if isinstance(value, Mapping) else None
    return [one for one in (value if isinstance(value, list) else [value]) if one and isinstance(one, str)]
