"""Finds out who sent a request, and says no to one that cannot be answered."""

from http import HTTPStatus

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from finops.common.figures import printable
from finops.portal.layout import notice
from finops.portal.sign_in import BehindProxy, SignIn, ThisMachine, WithKeys
from finops.portal.site import Site
from finops.views.refusal import RefusalError

FOR_ASSISTANTS = ("/mcp", "/mcp/")
NOT_SHOWN = "This could not be shown. The server's log says why."
_FOR_PROGRAMS = ("/api/", "/openapi.json", *FOR_ASSISTANTS)
_INVALID_REQUEST = -32600
_HEADERS = {
    # Browsers hold each redirect after a form to form-action, and signing in may lead through any origins.
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:; "
    "base-uri 'none'; frame-ancestors 'none'",
    "Cache-Control": "private, no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def sign_in_for(site: Site) -> SignIn:
    if (portal := site.started_with.settings.portal) is None:
        return ThisMachine()
    people: SignIn | None = BehindProxy(portal.proxy) if portal.proxy else None
    if portal.oidc:
        from finops.portal.oidc import OpenId

        people = OpenId(site, portal.oidc, portal.url)
    return WithKeys(portal.api_keys, people)


def refused(request: Request, fault: Exception) -> Response:
    sign_in: SignIn = request.app.state.sign_in
    if isinstance(fault, RefusalError):
        may_invite = not (request.url.path.startswith(("/auth/", *_FOR_PROGRAMS)) or "authorization" in request.headers)
        if fault.status == HTTPStatus.UNAUTHORIZED and may_invite and (invitation := sign_in.invite(request)):
            return invitation
        status, message = fault.status, printable(fault)
        if status == HTTPStatus.FORBIDDEN:
            message = f"{message} {getattr(request.state, 'about_groups', '')}".strip()
    elif isinstance(fault, HTTPException):
        status = HTTPStatus(fault.status_code)
        message = "The portal only reads." if status == HTTPStatus.METHOD_NOT_ALLOWED else "There is no such page."
    else:
        status, message = HTTPStatus.INTERNAL_SERVER_ERROR, NOT_SHOWN
    if request.url.path.startswith(_FOR_PROGRAMS):
        challenge = {"WWW-Authenticate": "Bearer"} if status == HTTPStatus.UNAUTHORIZED else None
        # An assistant's client shows the message only if it comes as an error of JSON-RPC.
        of_rpc = {"jsonrpc": "2.0", "id": None, "error": {"code": _INVALID_REQUEST, "message": message}}
        return JSONResponse(of_rpc if request.url.path in FOR_ASSISTANTS else {"error": message}, status, challenge)
    return notice(status.phrase, message, status, can_sign_out=status == HTTPStatus.FORBIDDEN and bool(sign_in.routes))


def with_headers(app: ASGIApp) -> ASGIApp:
    async def wrapped(scope: Scope, receive: Receive, send: Send) -> None:
        async def sending(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        await app(scope, receive, sending)

    return wrapped
