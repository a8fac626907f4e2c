"""Takes the steps of an erasure in order. Each can be taken again, so one that was killed is simply started anew."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from finops.closing.periods import Periods
from finops.common.errors import FinopsError, combined, listing
from finops.common.failures import collecting
from finops.config.workspace import Workspace
from finops.engine.database import open_engine
from finops.pipeline.erasure import copies, refusals
from finops.pipeline.erasure.files import Files
from finops.pipeline.erasure.leftovers import sweep
from finops.pipeline.erasure.replacements import draft_all, put_in_place, replacements
from finops.pipeline.erasure.request import Request
from finops.pipeline.erasure.survey import Place, Sighting, Survey
from finops.pipeline.runner import Runner, settle_and_publish
from finops.publish.bi.postgres import publish_to_postgres
from finops.publish.copies import refuse_lost_closes
from finops.publish.mirror import mirror_exports
from finops.stages.ledger_tables import require_checks
from finops.store.closed import ClosedMonth
from finops.store.data_folder import DataFolder, locked_workspace


@dataclass
class Outcome:
    request: Request
    sightings: list[Sighting]
    """The name stood in these files."""
    own_files: list[Path]
    """These files of the user's still have the name."""
    sealed: list[ClosedMonth] = field(default_factory=list)
    copies: list[str] = field(default_factory=list)
    """Each line says what has changed in a copy."""
    failures: list[FinopsError] = field(default_factory=list)

    def raise_failures(self) -> None:
        if self.failures:
            cure = FinopsError("The erasure is not complete. Once that is mended, give the same command again.")
            raise combined([*self.failures, cure])


def preview(workspace: Workspace, text: str) -> Outcome:
    """Fails where the erasure would be refused, and writes nothing into the workspace."""
    request = Request.of(workspace.data_dir, text)
    with _surveying(workspace, request, scratch=None) as survey:
        sightings = _checked_sightings(survey)
    others = [one.path for one in sightings if one.holds_name and one.place == Place.OWN]
    return Outcome(request, sightings, [path for path in others if not copies.is_export(path)])


def erase(root: Path, text: str) -> Outcome:
    with locked_workspace(root) as workspace:
        data = DataFolder(workspace)
        put_in_place(data.root)
        data.settle_masks()
        request = Request.of(data.root, text)
        with _surveying(workspace, request, data.root / "scratch") as survey:
            outcome = _erase_in_workspace(survey, request)
            for update in (_erase_in_bucket, _erase_in_postgres, _export_again):
                with collecting(outcome.failures):
                    update(survey, outcome)
    return outcome


@contextmanager
def _surveying(workspace: Workspace, request: Request, scratch: Path | None) -> Iterator[Survey]:
    refusals.refuse_own_word(request.eraser)
    with open_engine(scratch, workspace.settings.memory_limit, variables=request.masks.variables) as engine:
        files = Files(engine, request.eraser)
        refusals.refuse_settings(workspace, files)
        yield Survey(workspace, files)


def _checked_sightings(survey: Survey) -> list[Sighting]:
    sightings = survey.look()
    refusals.refuse_sightings(survey.workspace, survey.files.eraser, sightings)
    refusals.refuse_other_tags(Periods(survey.workspace), survey.files, sightings)
    return sightings


def _erase_in_workspace(survey: Survey, request: Request) -> Outcome:
    workspace, periods = survey.workspace, Periods(survey.workspace)
    with replacements(workspace.data_dir) as drafts:
        outcome = Outcome(request, _checked_sightings(survey), [])
        # What would stop the run afterwards must show now. Nor may a new seal vouch for a file that was altered.
        refuse_lost_closes(workspace)
        require_checks(ledgers := Runner(periods).settle())
        draft_all(periods, survey.files, request.masks, _checked_sightings(survey), drafts)
    # An attempt that was killed may have sealed them already, and has not said so.
    erased = [one for one in periods.data.closed_months().values() if one.close.erasures]
    outcome.sealed = [one for one in erased if request.is_repeated or one != periods.closed[one.month]]
    if ledgers:
        with collecting(outcome.failures):
            settle_and_publish(workspace.root)
    left = sweep(survey)
    outcome.own_files = [one.path for one in left if one.place == Place.OWN]
    if ours := [str(one.path) for one in left if one.place != Place.OWN]:
        outcome.failures.append(
            FinopsError(f"These files still have the name, or cannot be read: {listing(ours, most=3)}.")
        )
    return outcome


def _erase_in_bucket(survey: Survey, outcome: Outcome) -> None:
    if survey.workspace.settings.s3:
        outcome.copies.append(str(mirror_exports(survey.workspace)))
        outcome.copies.append(copies.erase_in_bucket(survey.workspace, survey.files))


def _erase_in_postgres(survey: Survey, outcome: Outcome) -> None:
    if survey.workspace.settings.postgres and survey.workspace.warehouse_path.exists():
        outcome.copies.append(str(publish_to_postgres(survey.workspace)))
        outcome.copies.append(copies.vacuum_postgres(survey.workspace))


def _export_again(survey: Survey, outcome: Outcome) -> None:
    for folder in copies.export_again(survey.workspace, outcome.own_files):
        outcome.copies.append(f"The Parquet files in {folder} were exported again.")
        outcome.own_files = [path for path in outcome.own_files if folder != path.parent or survey.files.holds(path)]
