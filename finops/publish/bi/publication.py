"""Checks PostgreSQL, and then brings it up to date."""

from dataclasses import replace
from datetime import date, datetime
from typing import Any

import stamina
from psycopg.errors import DeadlockDetected, LockNotAvailable

from finops import __version__, schema
from finops.common.days import month_of, month_span
from finops.common.errors import ConfigError, FinopsError
from finops.common.progress import counted
from finops.config.workspace import SETTINGS_FILE, Workspace
from finops.publish import copy_guard as guard
from finops.publish.bi.access import check_roles, give_access
from finops.publish.bi.bookkeeping import CLOSES, PUBLICATION, SEEN_LATE
from finops.publish.bi.custom_copy import replace_custom_tables
from finops.publish.bi.database import Database
from finops.publish.bi.layout import ExistingTable, conform, our_tables
from finops.publish.bi.months import Changes, replace_months, replace_rows, replace_view
from finops.publish.bi.open_views import check_views
from finops.views.declared import VIEWS
from finops.views.report import open_report

_LOCK_WAIT = "2s"
"""Readers queue behind whoever waits to alter a table. Autovacuum gives way after one second."""


def last_published(database: Database, workspace: Workspace) -> datetime | None:
    """Makes the checks of a publication, and changes nothing."""
    with database.transaction():
        found = _checked_tables(database, workspace)
        guard.refuse_loss(workspace, _held(database, found), guard.closes_of(workspace))
        if PUBLICATION.name not in found:
            return None
        moment: datetime | None = database.rows(f"select max(published_at) from {_record(database)}")[0][0]
        return moment


def publish(database: Database, workspace: Workspace) -> Changes:
    _alter_tables(database, workspace)
    with database.exclusive_transaction():
        # The settings are read only now, so that whoever publishes last publishes the newest figures and access.
        database, workspace = _with_newest_settings(database, workspace)
        with open_report(workspace) as report:
            found, closes = _checked_tables(database, workspace), guard.closes_of(workspace, report)
            conform(database, found)
            guard.refuse_loss(workspace, _held(database, found), closes)
            changes, restated = Changes(), guard.restatements_of(workspace)
            give_access(database, report.engine, workspace.settings)
            for table in counted(schema.tables().values(), "tables in PostgreSQL"):
                replace_months(database, report.engine, table, changes)
            for view in counted(VIEWS.values(), "views in PostgreSQL"):
                replace_view(database, report.engine, view, changes)
            replace_rows(database, SEEN_LATE, guard.seen_late(workspace, report))
            # These come last, as one that is altered shuts its readers out until the end.
            database.set(lock_timeout=_LOCK_WAIT)
            faults = replace_custom_tables(database, report.engine, changes)
            database.set(lock_timeout="0")
        rows = [(month_span(month)[0], seal, restated.get(month)) for month, seal in closes.items()]
        replace_rows(database, CLOSES, rows)
        [(now,)] = database.rows("select clock_timestamp()")
        replace_rows(database, PUBLICATION, [(workspace.settings.organisation, now, __version__)])
    if faults:
        raise FinopsError("\n".join([*faults, "The other tables in PostgreSQL are up to date."]))
    return changes


def _alter_tables(database: Database, workspace: Workspace) -> None:
    """Alters the tables in a short transaction before the rows are copied, as that shuts readers out until it ends."""
    for attempt in stamina.retry_context(
        (LockNotAvailable, DeadlockDetected), database.settings.retries + 1, None, wait_initial=5, wait_max=60
    ):
        with attempt, database.exclusive_transaction():
            if found := _checked_tables(database, workspace):
                database.set(lock_timeout=_LOCK_WAIT)
                conform(database, found)


def _with_newest_settings(database: Database, workspace: Workspace) -> tuple[Database, Workspace]:
    newest, before = Workspace.open(workspace.root), database.settings
    now = newest.settings.postgres
    if not now or (now.url_env, now.schema_name) != (before.url_env, before.schema_name):
        raise ConfigError(f"`postgres` in {SETTINGS_FILE} has just been changed. Run it again.")
    return replace(database, settings=now), newest


def _checked_tables(database: Database, workspace: Workspace) -> dict[str, ExistingTable]:
    found, ours = our_tables(database), workspace.settings.organisation
    check_roles(database)
    check_views(database)
    held = database.rows(f"select organisation from {_record(database)}") if PUBLICATION.name in found else []
    for other in (name for (name,) in held if name != ours):
        raise ConfigError(
            f"postgres: the schema {database.settings.schema_name} holds the figures of {other}, which those of {ours} "
            f"would replace. Set postgres.schema to another or, if that is meant, `delete from {_record(database)}`."
        )
    return found


def _held(database: Database, found: dict[str, ExistingTable]) -> guard.Copy:
    def rows(table: str, columns: str) -> list[tuple[Any, ...]]:
        return database.rows(f"select {columns} from {database.name_of(table)}") if table in found else []

    def charged_days(month: str) -> list[date]:
        return [day for (day,) in database.rows(guard.charged_days_query(database.name_of("focus"), month))]

    place = f"postgres: the schema {database.settings.schema_name}"
    copy = guard.Copy(place, "set postgres.schema to another", charged_days)
    statuses = {month_of(month): status for month, status in rows("periods", "month, status")}
    copy.closes = {month: None for month, status in statuses.items() if status == "closed"}
    for month, seal, restated_at in rows(CLOSES.name, "month, manifest, restated_at"):
        copy.closes[month_of(month)], copy.restated[month_of(month)] = seal, restated_at or ""
    if all(name in found for name in guard.DAY_TABLES):
        copy.months = list(statuses)
        copy.seen = database.rows(guard.seen_query("open", database.name_of))
        copy.seen += rows(SEEN_LATE.name, "day, source, share_seen, records")
    return copy


def _record(database: Database) -> str:
    return database.name_of(PUBLICATION.name)
