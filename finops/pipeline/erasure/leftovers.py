"""Takes a name out of what a run has not made again."""

from finops.engine.database import is_abandoned
from finops.pipeline.erasure.survey import Place, Sighting, Survey, export_folders
from finops.store.atomic import remove
from finops.store.data_folder import DataFolder


def sweep(survey: Survey) -> list[Sighting]:
    """Returns the files that still have the name. Call with the workspace lock held, after publishing."""
    workspace, files = survey.workspace, survey.files
    scratch, closed = workspace.data_dir / "scratch", DataFolder(workspace).closed_months()
    for folder in scratch.glob("*"):
        if is_abandoned(folder, least_seconds=0 if any(folder.glob("*")) else 60):
            remove(folder)
    for draft in workspace.exports_dir.glob(".*.draft*"):
        remove(draft)
    found = [one for one in survey.look() if one.may_hold_name]
    for one in found:
        # A stage builds a missing table again. What is left in scratch belongs to a run, which removes it.
        if one.place in (Place.TABLES, Place.WORKING) and scratch not in one.path.parents:
            remove(one.path)
        elif one.place == Place.NOW:
            files.erase(one.path, one.path)
    # These are the months that have dropped out of the accounts, and the copies that `verify --restore` has kept.
    for folder in export_folders(workspace):
        is_held = any(folder in one.path.parents for one in found)
        if folder.name not in closed and (is_held or any(files.eraser.changes(one.name) for one in folder.rglob("*/"))):
            files.erase_folder(folder)
    return [one for one in survey.look() if one.may_hold_name and scratch not in one.path.parents]
