"""`finops serve`."""

from contextlib import suppress

from finops.config.workspace import Workspace
from finops.portal.server import listening, server_for


def serve_portal(workspace: Workspace, host: str, port: int) -> None:
    with listening(workspace, host, port) as listener:
        server, portal = server_for(workspace), workspace.settings.portal
        address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        if portal is None:
            who = "It shows every team, to this machine only."
        else:
            who = f"People sign in at {portal.oidc.issuer}." if portal.oidc else "Open it through its proxy."
        print(f"The portal is at {address}\n{who} Ctrl-C stops it.", flush=True)
        with suppress(KeyboardInterrupt):
            server.run([listener])
