"""The web application."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing, suppress
from http import HTTPStatus

import anyio
import duckdb
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import PlainTextResponse
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.routing import Route

from finops.common.errors import FinopsError
from finops.config.workspace import Workspace
from finops.portal import api, downloads, explore, models, now, pages, prices
from finops.portal.assistants import AtPortal
from finops.portal.guard import FOR_ASSISTANTS, refused, sign_in_for, with_headers
from finops.portal.site import Site
from finops.portal.visits import Visiting
from finops.views.question import CURES, OnPage
from finops.views.refusal import RefusalError
from finops.views.selection import keys_of

_READING = ["GET", "HEAD"]


def _no_such_page(visit: Visiting) -> Response:
    raise RefusalError(HTTPStatus.NOT_FOUND, "There is no such page.")


def _not_understood(request: Request, fault: RequestValidationError) -> Response:
    """A parameter that is not declared has a name that the sender chose, which is not repeated."""
    error = fault.errors()[0]
    message = CURES.get(error["loc"][1], f"A filter, `by` or `search` is too long. {error['msg']}.")
    return refused(request, RefusalError(HTTPStatus.BAD_REQUEST, message))


def _warm_up(site: Site) -> None:
    """Opens the warehouse. For a large one, it also does once what many viewers would otherwise begin with at once."""
    with suppress(FinopsError, duckdb.Error):
        visit = site.visit(None)
        if visit.reader.warehouse.stretches:
            explore.page(visit, explore.CostQuestion())
            for month in list(visit.reader.warehouse.periods)[-13:]:
                prices.page(visit, OnPage(period=month))


def create_app(workspace: Workspace) -> FastAPI:
    site = Site(workspace)
    # More at once would only make each slower. Downloads queue apart, as a large one takes seconds.
    turns, download_turns = anyio.Semaphore(min(os.cpu_count() or 1, 7) + 1), anyio.Semaphore(2)
    sign_in, assistants = sign_in_for(site), AtPortal(site, turns)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        with closing(site):
            await anyio.to_thread.run_sync(_warm_up, site)
            async with assistants.running():
                yield

    app = FastAPI(
        routes=[
            Route("/healthz", PlainTextResponse("ok"), methods=["GET"]),
            *sign_in.routes,
            *(Route(path, assistants) for path in FOR_ASSISTANTS),
        ],
        middleware=[Middleware(with_headers)],
        lifespan=lifespan,
        # Its own description needs no sign-in, and its pages load scripts from elsewhere.
        openapi_url=None,
        # Addresses name teams, so they go to no collector.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    for fault in (RefusalError, HTTPException, Exception):
        app.add_exception_handler(fault, refused)
    app.exception_handler(RequestValidationError)(_not_understood)
    app.state.site, app.state.sign_in = site, sign_in
    app.state.turns, app.state.download_turns = turns, download_turns
    app.include_router(api.router(keys_of(workspace.settings), _READING))
    handlers = {
        "/": explore.page,
        **dict.fromkeys(pages.TOPICS, pages.topic),
        "/price": prices.page,
        "/model": models.page,
        "/now": now.page,
        "/api/{name}": api.no_such_table,
        "/openapi.json": api.description,
        **dict.fromkeys(("/download/cost.csv", "/download/cost.xlsx"), downloads.of_cost),
        **dict.fromkeys(("/download/{name}.csv", "/download/{name}.xlsx"), downloads.of_view),
        "/{rest:path}": _no_such_page,
    }
    for path, handler in handlers.items():
        app.add_api_route(path, handler, methods=_READING)  # type: ignore[arg-type]
    return app
