"""Copies the warehouse to PostgreSQL. Of the modules for that, only this one can be imported without psycopg."""

from datetime import datetime
from typing import TYPE_CHECKING

from finops.common.errors import ConfigError
from finops.config.postgres import Postgres
from finops.config.workspace import SETTINGS_FILE, Workspace

if TYPE_CHECKING:
    from finops.publish.bi.months import Changes


def publish_to_postgres(workspace: Workspace) -> "Changes":
    settings = _usable_settings(workspace)
    from finops.publish.bi import database, publication

    with database.open_database(settings) as opened:
        return publication.publish(opened, workspace)


def try_postgres(workspace: Workspace) -> datetime | None:
    """Fails where publishing would be refused. Returns when it last succeeded."""
    settings = _usable_settings(workspace)
    from finops.publish.bi import database, publication

    with database.open_database(settings) as opened:
        return publication.last_published(opened, workspace)


def _usable_settings(workspace: Workspace) -> Postgres:
    if not (settings := workspace.settings.postgres):
        raise ConfigError(
            f"{SETTINGS_FILE} has no `postgres`. Add `postgres: {{url_env: FINOPS_POSTGRES}}`, and put the database's "
            "address in that variable."
        )
    try:
        import psycopg  # noqa: F401
    except ImportError:
        raise ConfigError(
            f"`postgres` in {SETTINGS_FILE} needs psycopg. Install finops with the extra `postgres`."
        ) from None
    return settings
