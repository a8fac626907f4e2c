"""Updates the copies after a close or a restatement."""

from finops.common.errors import FinopsError, combined
from finops.config.workspace import Workspace
from finops.publish.copies import update_copies


def export_after(workspace: Workspace, done: str) -> None:
    """Updates the copies after a command has published. What it has `done` stands, whatever becomes of them."""
    try:
        for _, changes in update_copies(workspace):
            print(changes)
    except FinopsError as failure:
        raise combined([failure, FinopsError(f"{done} all the same. Once that is mended, a run copies it.")]) from None
