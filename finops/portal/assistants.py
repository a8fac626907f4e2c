"""Lets an assistant in: on standard input for the local user, or at the portal as whoever has signed in."""

import os
import signal
from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager, closing, nullcontext, suppress
from http import HTTPStatus
from pathlib import Path
from urllib.parse import urlsplit

import anyio
from starlette.requests import Request
from starlette.types import Receive, Scope, Send

from finops.common.errors import ConfigError
from finops.config.workspace import Workspace
from finops.portal.site import Site
from finops.views.access import Identity
from finops.views.refusal import RefusalError

_NO_SDK = 'Assistants need the MCP SDK. Install finops with the extra `mcp`, as with `pip install ".[mcp]"` in a clone.'


def serve_locally(folder: Path | None, viewer: Sequence[str]) -> None:
    try:
        from finops.portal.protocol import on_standard_input
    except ImportError:
        raise ConfigError(_NO_SDK) from None
    identity = Identity.typed(viewer)
    with closing(Site(Workspace.open(folder), signs_in=False)) as site:

        def stop(*_: object) -> None:
            """The SDK's thread would wait for another line of input before the process could end."""
            site.close()
            os._exit(0)

        # A viewer whom no team lists is refused at once.
        site.sees_all(identity)
        for ending in (signal.SIGINT, signal.SIGTERM):
            signal.signal(ending, stop)
        anyio.run(on_standard_input, site, identity)


class AtPortal:
    """The application at /mcp. No request reaches the SDK before the portal has signed it in."""

    def __init__(self, site: Site, turns: anyio.Semaphore) -> None:
        self._site, self._manager = site, None
        with suppress(ImportError):
            from finops.portal.protocol import over_http

            self._manager = over_http(site, turns)

    def running(self) -> AbstractAsyncContextManager[None]:
        return self._manager.run() if self._manager else nullcontext()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        request.state.identity = identity = await request.app.state.sign_in.identify(request)
        await anyio.to_thread.run_sync(self._site.sees_all, identity)
        if not self._is_from_here(request):
            raise RefusalError(HTTPStatus.FORBIDDEN, "A page of another site cannot call the tools.")
        if not self._manager:
            raise RefusalError(HTTPStatus.NOT_IMPLEMENTED, _NO_SDK)
        await self._manager.handle_request(scope, receive, send)

    def _is_from_here(self, request: Request) -> bool:
        """The protocol asks for this check. Only a browser sends an origin."""
        portal, origin = self._site.started_with.settings.portal, request.headers.get("origin")
        own = request.headers.get("host"), portal and portal.url and urlsplit(portal.url).netloc
        return origin is None or origin.partition("://")[2] in filter(None, own)
