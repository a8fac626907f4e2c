"""Speaks the Model Context Protocol with the official SDK. It needs the extra `mcp`."""

import json
import logging
from collections.abc import Callable
from typing import Any

import anyio
from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

from finops import __version__
from finops.common.figures import printable
from finops.portal import tools
from finops.portal.guard import NOT_SHOWN
from finops.portal.site import Site
from finops.render.rows import encode_json
from finops.views.access import Identity
from finops.views.refusal import RefusalError

Context = ServerRequestContext[Any, Any]
_READS_ONLY = types.ToolAnnotations(
    read_only_hint=True, destructive_hint=False, idempotent_hint=True, open_world_hint=False
)
_LARGEST_REQUEST = 1024 * 1024
_log = logging.getLogger(__name__)


def _server(site: Site, identity_of: Callable[[Context], Identity | None], turns: anyio.Semaphore) -> Server[Any]:
    async def list_tools(context: Context, _: types.PaginatedRequestParams | None) -> types.ListToolsResult:
        try:
            sees_all = await anyio.to_thread.run_sync(site.sees_all, identity_of(context))
        except RefusalError as refusal:
            raise MCPError(types.INVALID_REQUEST, printable(refusal)) from None
        found = [
            types.Tool(name=name, title=title, description=about, input_schema=parameters, annotations=_READS_ONLY)
            for name, title, about, parameters in tools.listed(sees_all=sees_all)
        ]
        return types.ListToolsResult(tools=found)

    async def call_tool(context: Context, call: types.CallToolRequestParams) -> types.CallToolResult:
        def answered() -> types.CallToolResult:
            try:
                return _result(tools.called(site.visit(identity_of(context)), call.name, call.arguments or {}))
            except RefusalError as refusal:
                return _result({"error": printable(refusal)}, is_error=True)
            except Exception as fault:
                # The fault's own words may name any team.
                _log.exception(f"A tool failed: {printable(fault)}")
                return _result({"error": NOT_SHOWN}, is_error=True)

        async with turns:
            return await anyio.to_thread.run_sync(answered)

    server = Server[Any](
        "finops",
        version=__version__,
        instructions=tools.INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        # No parameter is sent as a header, so the SDK need not list the tools for each call.
        get_tool_input_schema=lambda name: None,
    )
    # Its only middleware reports each call to a collector of traces.
    server.middleware.clear()
    return server


def _result(document: dict[str, Any], *, is_error: bool = False) -> types.CallToolResult:
    """The text has the exact decimals."""
    text = encode_json(document).decode()
    return types.CallToolResult(
        content=[types.TextContent(text=text)], structured_content=json.loads(text), is_error=is_error
    )


async def on_standard_input(site: Site, identity: Identity | None) -> None:
    server = _server(site, lambda _: identity, anyio.Semaphore(2))
    # Meanwhile the SDK leads anything else that is printed to standard error.
    async with stdio_server() as (reading, writing):
        await server.run(reading, writing, server.create_initialization_options())


def over_http(site: Site, turns: anyio.Semaphore) -> StreamableHTTPSessionManager:
    """It keeps no session, so each request is signed in by itself, and any replica can answer it."""

    def identity_of(context: Any) -> Identity | None:
        identity: Identity | None = context.request.state.identity
        return identity

    server = _server(site, identity_of, turns)
    return StreamableHTTPSessionManager(
        server, json_response=True, stateless=True, max_request_body_size=_LARGEST_REQUEST
    )
