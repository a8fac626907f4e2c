"""Works on the copies that finops.yaml asks for: the bucket, and the database."""

from collections.abc import Iterator

from finops.common.errors import FinopsError, combined
from finops.common.failures import collecting
from finops.config.workspace import Workspace
from finops.publish.bi.postgres import publish_to_postgres, try_postgres
from finops.publish.copy_guard import LostCloseError
from finops.publish.mirror import mirror_exports, try_bucket


def update_copies(workspace: Workspace) -> Iterator[tuple[str, str]]:
    """Yields each copy's setting, and a line that says what changed. One that fails does not leave the other stale."""
    failures: list[FinopsError] = []
    for setting, update in {"s3": mirror_exports, "postgres": publish_to_postgres}.items():
        if getattr(workspace.settings, setting):
            with collecting(failures):
                yield setting, str(update(workspace))
    if failures:
        raise combined(failures)


def refuse_lost_closes(workspace: Workspace) -> None:
    """Refuses if a copy has a close that the workspace lost, as it would be posted twice. Other failures pass."""
    for setting, check in {"s3": try_bucket, "postgres": try_postgres}.items():
        try:
            if getattr(workspace.settings, setting):
                check(workspace)
        except FinopsError as failure:
            if isinstance(failure, LostCloseError):
                raise
