"""The web application. Every route that shows anything goes through `guarded`."""

import os
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, closing
from http import HTTPStatus

import anyio
from starlette.applications import Starlette
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from finops.config.workspace import Workspace
from finops.portal import api, downloads, explore, openapi, pages, prices
from finops.portal.layout import notice
from finops.portal.refusal import RefusalError
from finops.portal.sign_in import BehindProxy, SignIn, ThisMachine
from finops.portal.site import Site, Visit

Handler = Callable[[Request, Visit], Response]
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'self'; "
    "base-uri 'none'; frame-ancestors 'none'",
    "Cache-Control": "private, no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def _no_such_page(request: Request, visit: Visit) -> Response:
    raise RefusalError(HTTPStatus.NOT_FOUND, "There is no such page.")


_HANDLERS: dict[str, Handler] = {
    "/": explore.page,
    **dict.fromkeys(pages.TOPICS, pages.topic),
    "/price": prices.page,
    "/api/{table}": api.rows,
    "/openapi.json": openapi.description,
    "/download/{table}.csv": downloads.download,
    "/download/{table}.xlsx": downloads.download,
    "/{rest:path}": _no_such_page,
}


def _sign_in(workspace: Workspace) -> SignIn:
    portal = workspace.settings.portal
    if portal and portal.oidc:
        from finops.portal.oidc import OpenId

        return OpenId(workspace, portal.oidc, portal.url)
    return BehindProxy(portal.proxy) if portal and portal.proxy else ThisMachine()


def _is_for_programs(request: Request) -> bool:
    return request.url.path.startswith(("/api/", "/openapi.json"))


def _refused(request: Request, fault: Exception) -> Response:
    if isinstance(fault, RefusalError):
        status, message = fault.status, str(fault)
    elif isinstance(fault, HTTPException):
        status = HTTPStatus(fault.status_code)
        message = "The portal only reads." if status == HTTPStatus.METHOD_NOT_ALLOWED else "There is no such page."
    else:
        status, message = HTTPStatus.INTERNAL_SERVER_ERROR, "This could not be shown. The server's log says why."
    if _is_for_programs(request):
        return api.as_json({"error": message}, status)
    return notice(
        status.phrase, message, status, can_sign_out=status == HTTPStatus.FORBIDDEN and request.app.state.has_sessions
    )


def _with_headers(app: ASGIApp) -> ASGIApp:
    async def wrapped(scope: Scope, receive: Receive, send: Send) -> None:
        async def sending(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        await app(scope, receive, sending)

    return wrapped


def create_app(workspace: Workspace) -> Starlette:
    site, sign_in = Site(workspace), _sign_in(workspace)
    # More at once would only make each slower. Downloads queue apart, as a large one takes seconds.
    turns, download_turns = anyio.CapacityLimiter(min(os.cpu_count() or 1, 7) + 1), anyio.CapacityLimiter(2)

    def guarded(handler: Handler) -> Callable[[Request], Awaitable[Response]]:
        async def endpoint(request: Request) -> Response:
            try:
                identity = await sign_in.identify(request)
            except RefusalError:
                may_invite = not (_is_for_programs(request) or "authorization" in request.headers)
                if may_invite and (invitation := sign_in.invite(request)):
                    return invitation
                raise
            limiter = download_turns if handler is downloads.download else turns
            return await anyio.to_thread.run_sync(lambda: handler(request, site.visit(identity)), limiter=limiter)

        return endpoint

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        with closing(site):
            await anyio.to_thread.run_sync(site.warm_up)
            yield

    routes = [Route(path, guarded(handler)) for path, handler in _HANDLERS.items()]
    app = Starlette(
        routes=[Route("/healthz", PlainTextResponse("ok"), methods=["GET"]), *sign_in.routes, *routes],
        middleware=[Middleware(_with_headers)],
        lifespan=lifespan,
        exception_handlers=dict.fromkeys((RefusalError, HTTPException, Exception), _refused),
    )
    app.state.has_sessions = bool(sign_in.routes)
    return app
