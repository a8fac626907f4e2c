"""Listens for the portal."""

import socket

import uvicorn

from finops.common.errors import ConfigError, FinopsError
from finops.config.workspace import SETTINGS_FILE, Workspace
from finops.portal.app import create_app
from finops.portal.sign_in import is_loopback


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
        log_level="warning",
        server_header=False,
        ws="none",
        timeout_graceful_shutdown=10,
    )
    return uvicorn.Server(config)
