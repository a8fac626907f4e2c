"""The web application. Every route that shows anything goes through `guarded`."""

import os
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, closing
from http import HTTPStatus

import anyio
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from finops.config.workspace import Workspace
from finops.portal import api, downloads, explore, openapi, pages, prices
from finops.portal.guard import refused, sign_in_for, with_headers
from finops.portal.site import Site
from finops.views.reader import Visit
from finops.views.refusal import RefusalError

Handler = Callable[[Request, Visit], Response]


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


def create_app(workspace: Workspace) -> Starlette:
    site, sign_in = Site(workspace), sign_in_for(workspace)
    # More at once would only make each slower. Downloads queue apart, as a large one takes seconds.
    turns, download_turns = anyio.CapacityLimiter(min(os.cpu_count() or 1, 7) + 1), anyio.CapacityLimiter(2)

    def guarded(handler: Handler) -> Callable[[Request], Awaitable[Response]]:
        async def endpoint(request: Request) -> Response:
            identity = await sign_in.identify(request)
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
        middleware=[Middleware(with_headers)],
        lifespan=lifespan,
        exception_handlers=dict.fromkeys((RefusalError, HTTPException, Exception), refused),
    )
    app.state.sign_in = sign_in
    return app
