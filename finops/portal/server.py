"""Listens for the portal, and keeps its log."""

import logging
import socket
from contextlib import suppress

import uvicorn
from cachetools import LRUCache

from finops.common.errors import ConfigError, FinopsError
from finops.config.workspace import SETTINGS_FILE, Workspace
from finops.portal.app import create_app
from finops.portal.sign_in import is_loopback

_QUIET_SECONDS = 60


class ServerLog(logging.StreamHandler):  # type: ignore[type-arg]
    """Every request can meet the same fault, so a warning is written at most once a minute, with a count."""

    def __init__(self) -> None:
        super().__init__()
        self.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%dT%H:%M:%S%z"))
        self._seen = LRUCache[str, tuple[float, int]](1000)

    def emit(self, record: logging.LogRecord) -> None:
        key = record.getMessage() + repr(record.exc_info and record.exc_info[1])
        quiet_until, left_out = self._seen.get(key, (0, 0))
        if record.created < quiet_until:
            self._seen[key] = quiet_until, left_out + 1
            return
        self._seen[key] = record.created + _QUIET_SECONDS, 0
        if left_out:
            record.msg, record.args = f"{record.getMessage()} ({left_out} more since it was last written)", None
        super().emit(record)


def serve_portal(workspace: Workspace, host: str, port: int) -> None:
    for name in ("finops", "mcp", "uvicorn"):
        logging.getLogger(name).handlers = [ServerLog()]
    with listening(workspace, host, port) as listener:
        server, portal = server_for(workspace), workspace.settings.portal
        address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        if portal is None:
            who = "It shows every team, to this machine only."
        elif portal.oidc:
            who = f"People sign in at {portal.oidc.issuer}."
        else:
            who = "Open it through its proxy." if portal.proxy else "It answers only to its API keys."
        print(f"The portal is at {address}\n{who} Ctrl-C stops it.", flush=True)
        with suppress(KeyboardInterrupt):
            server.run([listener])


def listening(workspace: Workspace, host: str, port: int) -> socket.socket:
    if not (workspace.settings.portal or is_loopback(host)):
        raise ConfigError(
            f"Without `portal` in {SETTINGS_FILE}, nobody signs in and all cost is shown, so --host must be loopback. "
            "Leave --host out, or set `portal`."
        )
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as fault:
        reason = (fault.strerror or str(fault)).partition(" (while")[0]
        raise FinopsError(f"Cannot listen on {host}, port {port}: {reason}. Choose another --host or --port.") from None


def server_for(workspace: Workspace) -> uvicorn.Server:
    # Trust goes by the address that really connected. The access log would keep the codes of sign-ins.
    config = uvicorn.Config(
        create_app(workspace),
        proxy_headers=False,
        access_log=False,
        log_config=None,
        log_level="warning",
        server_header=False,
        ws="none",
        timeout_graceful_shutdown=10,
    )
    return uvicorn.Server(config)
