"""The official MCP client, for tests that are not asynchronous."""

import contextlib
import json
import os
import sys

import httpx2
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client


class Assistant:
    def __init__(self, loop, client):
        self.instructions, self._loop, self._client = client.instructions, loop, client

    def tools(self):
        return {tool.name: tool for tool in self._loop.call(self._client.list_tools).tools}

    def __call__(self, name, /, **arguments):
        result = self._loop.call(self._client.call_tool, name, arguments)
        [text] = result.content
        assert json.loads(text.text) == result.structured_content
        assert result.is_error == ("error" in result.structured_content)
        return result.structured_content


@contextlib.asynccontextmanager
async def _over_http(url, headers, auth):
    http = httpx2.AsyncClient(headers=dict(headers), auth=auth, timeout=60, verify=False)
    async with http, streamable_http_client(url, http_client=http) as streams:
        yield streams


@contextlib.contextmanager
def _connected(transport, mode):
    with start_blocking_portal() as loop, loop.wrap_async_context_manager(Client(transport, mode=mode)) as client:
        yield Assistant(loop, client)


def assistant(url, headers=(), auth=None, mode="auto"):
    """With the mode `legacy`, it opens with the handshake of the protocol's earlier versions."""
    return _connected(_over_http(url, headers, auth), mode)


def local_assistant(root, *flags, mode="auto"):
    arguments = ["-m", "finops", "mcp", "--workspace", str(root), *flags]
    return _connected(StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ)), mode)
