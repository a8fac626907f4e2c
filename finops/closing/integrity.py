"""Finds what has changed in closed months."""

import msgspec

from finops.closing.kept_files import kept_price_book, kept_settings
from finops.closing.periods import Periods
from finops.common.days import month_of
from finops.common.errors import ConfigError, FinopsError
from finops.config.workspace import SETTINGS_FILE, Workspace
from finops.store.atomic import read_notes, write_atomically
from finops.store.closed import JOURNAL, MANIFEST, ClosedMonth
from finops.store.data_folder import MONTH_FOLDERS
from finops.store.day_records import published_rows
from finops.store.digests import stamp
from finops.store.erased.fetches import ErasedNames, refuse_while_erasing

_RUN_CURE = "`finops run` puts the closed exports back."
_RESTORE_CURE = "`finops verify --restore` puts the closed exports back, and keeps the changed ones beside them."
_MOST_SHOWN = 10


def missing_records(periods: Periods) -> list[str]:
    """Losing the record of a close must not open the month again."""
    workspace = periods.workspace
    published = published_rows(workspace.warehouse_path, "from warehouse.periods where status = 'closed'")
    places = {month_of(row["month"]): workspace.warehouse_path for row in published}
    for name in (JOURNAL, MANIFEST):
        places |= {path.parent.name: path.parent for path in workspace.exports_dir.glob(f"{MONTH_FOLDERS}/{name}")}
    found = [
        f"{place} has {month} as closed, and its record {periods.data.closed_dir / month} is missing. Restore it from "
        f"a backup. Without one, move {place} to where you keep records, and the month is worked out anew."
        for month, place in sorted(places.items())
        if month not in periods.closed
    ]
    previous = None
    for closed in periods.closed.values():
        if closed.close.previous_manifest != previous or closed.close.month != closed.month:
            found.append(
                f"The close before {closed.month} is not the one that {closed.folder / MANIFEST} vouches for. "
                f"Restore {periods.data.closed_dir} from a backup."
            )
        previous = closed.seal
    return found


def file_changes(periods: Periods, closed: ClosedMonth) -> list[str]:
    folder = periods.workspace.exports_dir / closed.month
    exports = closed.export_changes(folder)
    if len(exports) > _MOST_SHOWN:
        exports[_MOST_SHOWN:] = [f"So have {len(exports) - _MOST_SHOWN} more files."]
    cure = _RUN_CURE if closed.awaits_exports(folder) else _RESTORE_CURE
    return closed.record_changes() + exports + ([cure] if exports else [])


def _refuse_erased_names(workspace: Workspace) -> None:
    """A rule would never match such a name, since the inputs have its pseudonym, and a close would freeze it."""
    if not (erased := ErasedNames.of(workspace.data_dir)):
        return
    texts = {workspace.pricing_dir / name: text for name, text in kept_price_book(workspace).items()}
    for path, text in (texts | {workspace.root / SETTINGS_FILE: kept_settings(workspace.root / SETTINGS_FILE)}).items():
        if (eraser := erased.eraser_for(text)) and (line := next(filter(eraser.changes, text.splitlines()), "")):
            raise ConfigError(f"{path} has a name that was erased. Remove it, or write `{eraser(line).strip()}`.")


def require_unchanged(periods: Periods) -> None:
    """Reads a month's files only if they were touched since they last passed. `finops verify` reads them all."""
    refuse_while_erasing(periods.data.root)
    _refuse_erased_names(periods.workspace)
    path = periods.data.cache("verified")
    passed = read_notes(path, str)
    stamps = {
        month: stamp(closed.folder, closed.pending, periods.workspace.exports_dir / month)
        for month, closed in periods.closed.items()
    }
    problems = missing_records(periods)
    for month in (month for month in stamps if passed.get(month) != stamps[month]):
        closed = periods.closed[month]
        is_awaited = closed.awaits_exports(periods.workspace.exports_dir / month)
        problems += closed.record_changes() if is_awaited else file_changes(periods, closed)
    if problems:
        raise FinopsError("\n".join(dict.fromkeys(problems)))
    if stamps != passed and not periods.preview:
        write_atomically(path, msgspec.json.encode(stamps))
