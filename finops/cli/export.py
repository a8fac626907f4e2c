"""`finops export`, and the copies that follow a close or a restatement."""

from collections.abc import Callable
from pathlib import Path

from finops.cli.summary import shown_path
from finops.common.errors import ConfigError, FinopsError, listing
from finops.common.figures import printable
from finops.config.workspace import Workspace
from finops.publish.bi.parquet import export_parquet
from finops.publish.bi.postgres import publish_to_postgres, try_postgres
from finops.publish.closes import LostCloseError
from finops.publish.mirror import mirror_exports, try_bucket

_Step = Callable[[Workspace], object]


def export_files(workspace: Workspace, folder: Path, *, doubles: bool) -> None:
    rows = export_parquet(workspace, folder, doubles=doubles)
    print(
        f"Wrote {len(rows)} tables with {sum(rows.values()):,} rows to {printable(shown_path(folder))}, "
        f"with {'doubles' if doubles else 'exact decimals'}."
    )


def export_to_database(workspace: Workspace) -> None:
    changes = publish_to_postgres(workspace)
    if changes.months:
        months = listing(sorted(changes.months, reverse=True))
        print(
            f"PostgreSQL is up to date: {changes.written:,} rows written and {changes.removed:,} removed, in {months}."
        )
    else:
        print("PostgreSQL is up to date: no month has changed.")


def export_to_bucket(workspace: Workspace) -> None:
    changes = mirror_exports(workspace)
    print(f"{changes.location} is up to date: {changes.uploaded:,} files uploaded and {changes.removed:,} removed.")


def export_after(workspace: Workspace, done: str) -> None:
    """For a command that has published. What it has `done` stands, whatever becomes of the copies."""
    if failures := _failures(workspace, export_to_bucket, export_to_database):
        kind = ConfigError if all(isinstance(one, ConfigError) for one in failures) else FinopsError
        raise kind("\n".join([*map(str, failures), f"{done} all the same. Once that is mended, a run copies it."]))


def refuse_lost_closes(workspace: Workspace) -> None:
    """A month that is closed a second time would be posted twice. A copy that is down holds no close up."""
    for failure in _failures(workspace, try_bucket, try_postgres):
        if isinstance(failure, LostCloseError):
            raise failure


def _failures(workspace: Workspace, on_bucket: _Step, on_database: _Step) -> list[FinopsError]:
    """Takes the step on each copy that is configured, so that one which fails does not leave the other stale."""
    failures = []
    for settings, step in ((workspace.settings.s3, on_bucket), (workspace.settings.postgres, on_database)):
        try:
            if settings:
                step(workspace)
        except FinopsError as failure:
            failures.append(failure)
    return failures
