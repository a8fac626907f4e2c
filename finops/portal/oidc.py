"""Leads a browser to an OpenID provider and back, to sign in and to sign out."""

import secrets
from contextlib import suppress
from http import HTTPStatus
from typing import Any
from urllib.parse import urlencode

from authlib.common.errors import AuthlibBaseError
from authlib.common.urls import add_params_to_uri
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.routing import BaseRoute, Route

from finops.config.portal import Oidc
from finops.portal.layout import notice
from finops.portal.provider import NONCE_MARK, Provider
from finops.portal.sessions import Sessions
from finops.portal.sign_in import SignIn, bearer_token
from finops.portal.site import Site
from finops.sources.http import secret_from_environment
from finops.views.access import Identity
from finops.views.refusal import RefusalError

_SESSION, _SIGNED_OUT = "finops_session", "finops_signed_out"
_PENDING = "finops_sign_in_"
"""Each sign-in waits in a cookie of its own, so that several tabs can sign in at once."""
_MOST_PENDING, _SIGN_IN_SECONDS, _LONGEST_RETURN = 20, 900, 1500


class OpenId(SignIn):
    def __init__(self, site: Site, oidc: Oidc, url: str | None) -> None:
        secret = secret_from_environment(oidc.client_secret_env, "portal.oidc")
        self._oidc, self._url = oidc, url or ""
        self._provider = Provider(site.started_with, oidc, secret)
        self._sessions = Sessions(site.settings, oidc, secret)
        self._cookie: dict[str, Any] = {"secure": self._url.startswith("https:"), "httponly": True, "samesite": "lax"}

    @property
    def routes(self) -> list[BaseRoute]:
        logout = Route("/auth/logout", self._logout, methods=["POST"])
        described = Route("/.well-known/oauth-protected-resource/mcp", self._protected_resource)
        return [Route("/auth/login", self._login), Route("/auth/callback", self._callback), logout, described]

    async def identify(self, request: Request) -> Identity:
        if token := bearer_token(request):
            with self._provider.asking("The key or token was not accepted."):
                session = await self._provider.bearer_of(token)
        elif opened := self._sessions.open(request.cookies.get(_SESSION, "")):
            session = opened
        else:
            raise RefusalError(HTTPStatus.UNAUTHORIZED, "Nobody is signed in. Sign in, or send a bearer token.")
        request.state.about_groups = session.note
        return Identity.of(session.users, session.groups)

    def invite(self, request: Request) -> Response:
        back = request.url.path + f"?{request.url.query}" * bool(request.url.query)
        return RedirectResponse(f"{self._url}/auth/login?{urlencode({'next': back})}", HTTPStatus.FOUND)

    async def _login(self, request: Request) -> Response:
        back = request.query_params.get("next", "")
        is_ours = back.startswith("/") and back[1:2] not in ("/", "\\") and back.isprintable()
        back = back if is_ours and len(back) <= _LONGEST_RETURN and not back.startswith("/auth") else "/"
        with self._provider.asking("The sign-in could not be started."):
            offered = await self._provider.client.load_server_metadata()
            prompt = "login" if "end_session_endpoint" in offered else "select_account"
            scopes = self._scopes(offered)
            return await self._to_provider(request, back, scopes, prompt if _SIGNED_OUT in request.cookies else None)

    async def _to_provider(self, request: Request, back: str, scopes: list[str], prompt: str | None) -> Response:
        state, verifier = secrets.token_hex(16), secrets.token_urlsafe()
        asked = {"scope": " ".join(scopes), "state": state, "nonce": NONCE_MARK + state, "code_verifier": verifier}
        started = await self._provider.client.create_authorization_url(self._way_back(request), prompt=prompt, **asked)
        response = RedirectResponse(started["url"], HTTPStatus.FOUND)
        for oldest in [name for name in request.cookies if name.startswith(_PENDING)][:-_MOST_PENDING]:
            response.delete_cookie(oldest, path="/auth", **self._cookie)
        pending = self._sessions.seal(_PENDING + state, verifier, back, scopes, prompt)
        response.set_cookie(_PENDING + state, pending, _SIGN_IN_SECONDS, path="/auth", **self._cookie)
        return response

    def _address(self, request: Request) -> str:
        return self._url or str(request.base_url).rstrip("/")

    def _way_back(self, request: Request) -> str:
        return f"{self._address(request)}/auth/callback"

    async def _protected_resource(self, request: Request) -> Response:
        """Tells an assistant where to get a token, as RFC 9728 has it. The issuer must be as the provider writes it."""
        with self._provider.asking("The provider could not be asked."):
            offered = await self._provider.client.load_server_metadata()
        described = {"resource": f"{self._address(request)}/mcp", "authorization_servers": [offered["issuer"]]}
        return JSONResponse(described | {"scopes_supported": self._scopes(offered)})

    def _scopes(self, offered: dict[str, Any]) -> list[str]:
        usual = [one for one in ("profile", "email", "groups") if one in offered.get("scopes_supported", [])]
        return list(dict.fromkeys(["openid", *(self._oidc.scopes or usual)]))

    async def _callback(self, request: Request) -> Response:
        state, error = request.query_params.get("state", ""), request.query_params.get("error")
        name = _PENDING + state
        with self._provider.asking("The sign-in failed, or took too long."):
            if not (pending := self._sessions.unseal(name, request.cookies.get(name, ""), _SIGN_IN_SECONDS)):
                raise AuthlibBaseError("mismatching_state")
            verifier, back, scopes, prompt = pending
            if error == "invalid_scope" and "groups" in scopes and not self._oidc.scopes:
                # Keycloak offers all scopes of the realm, and refuses those that this client was not given.
                response = await self._to_provider(request, back, [one for one in scopes if one != "groups"], prompt)
            elif error in ("invalid_request", "account_selection_required") and prompt == "select_account":
                response = await self._to_provider(request, back, scopes, "login")
            elif error:
                raise AuthlibBaseError(error)
            else:
                grant = {"code": request.query_params["code"], "code_verifier": verifier}
                token = await self._provider.client.fetch_access_token(self._way_back(request), **grant)
                session = await self._provider.person_of(token, NONCE_MARK + state)
                response = RedirectResponse(back, HTTPStatus.SEE_OTHER)
                response.set_cookie(_SESSION, self._sessions.cookie(session), **self._cookie)
                response.delete_cookie(_SIGNED_OUT, path="/auth", **self._cookie)
        response.delete_cookie(name, path="/auth", **self._cookie)
        return response

    async def _logout(self, request: Request) -> Response:
        if request.headers.get("sec-fetch-site") == "cross-site":
            raise RefusalError(HTTPStatus.FORBIDDEN, "Another site cannot sign you out.")
        asked = {
            "client_id": self._oidc.client_id,
            "id_token_hint": self._sessions.end(request.cookies.get(_SESSION, "")),
            "post_logout_redirect_uri": self._oidc.post_logout_redirect_uri,
        }
        response: Response = notice("Signed out", "You can choose an account when you next sign in.")
        # A provider that does not answer must not keep anybody signed in.
        with suppress(RefusalError), self._provider.asking("The provider's session could not be ended."):
            if endpoint := (await self._provider.client.load_server_metadata()).get("end_session_endpoint"):
                address = add_params_to_uri(endpoint, [(key, value) for key, value in asked.items() if value])
                response = RedirectResponse(address, HTTPStatus.SEE_OTHER)
        response.delete_cookie(_SESSION, **self._cookie)
        response.set_cookie(_SIGNED_OUT, "1", path="/auth", **self._cookie)
        return response
