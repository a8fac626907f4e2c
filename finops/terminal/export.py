"""Carries out `finops export`, and updates the copies after a close or a restatement."""

import logging
from pathlib import Path

from finops.common.errors import ConfigError, FinopsError, combined
from finops.common.figures import printable
from finops.config.workspace import Workspace
from finops.publish.bi.parquet import export_parquet
from finops.publish.bi.postgres import publish_to_postgres
from finops.publish.copies import update_copies
from finops.publish.custom.tables import last_outcome
from finops.terminal.summary import shown_path

_log = logging.getLogger(__name__)


def export_tables(workspace: Workspace, to: str, folder: Path | None, *, doubles: bool) -> None:
    if to == "postgres":
        if folder or doubles:
            raise ConfigError("DIR and --doubles are for --to parquet. PostgreSQL is set up in finops.yaml.")
        print(publish_to_postgres(workspace))
    elif folder:
        rows = export_parquet(workspace, folder, doubles=doubles)
        place, numbers = printable(shown_path(folder)), "doubles" if doubles else "exact decimals"
        print(f"Wrote {len(rows)} tables with {sum(rows.values()):,} rows to {place}, with {numbers}.")
    else:
        raise ConfigError("Name the folder for the files, as in `finops export --to parquet tables`.")


def export_after(workspace: Workspace, done: str, *, warn_of_queries: bool = True) -> None:
    """Updates the copies after a command has published. What it has `done` stands, whatever becomes of them."""
    for fault in last_outcome(workspace).faults if warn_of_queries else []:
        _log.warning(str(fault))
    try:
        for _, changes in update_copies(workspace):
            print(changes)
    except FinopsError as failure:
        raise combined([failure, FinopsError(f"{done} all the same. Once that is mended, a run copies it.")]) from None
