"""Finds what has changed in closed months."""

import msgspec

from finops.closing.periods import Periods
from finops.common.errors import FinopsError
from finops.store.atomic import read_notes, write_atomically
from finops.store.closed import MANIFEST, ClosedMonth
from finops.store.data_folder import MONTH_FOLDERS
from finops.store.digests import stamp

RESTORE_CURE = "`finops verify --restore` puts the closed exports back, and keeps the changed ones beside them."
_MOST_SHOWN = 10


def missing_records(periods: Periods) -> list[str]:
    """Losing the record of a close must not open the month again."""
    found = [
        f"{path.parent} is a closed month, and its record {periods.data.closed_dir / path.parent.name} is missing. "
        "Restore it from a backup."
        for path in sorted(periods.workspace.exports_dir.glob(f"{MONTH_FOLDERS}/{MANIFEST}"))
        if path.parent.name not in periods.closed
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
    exports = closed.export_changes(periods.workspace.exports_dir / closed.month)
    if len(exports) > _MOST_SHOWN:
        exports[_MOST_SHOWN:] = [f"So have {len(exports) - _MOST_SHOWN} more files."]
    return closed.record_changes() + exports + ([RESTORE_CURE] if exports else [])


def require_unchanged(periods: Periods) -> None:
    """Reads a month's files only if they were touched since they last passed. `finops verify` reads them all."""
    path = periods.data.cache("verified")
    passed = read_notes(path, str)
    stamps = {
        month: stamp(closed.folder, closed.pending, periods.workspace.exports_dir / month)
        for month, closed in periods.closed.items()
    }
    problems = missing_records(periods)
    for month in (month for month in stamps if passed.get(month) != stamps[month]):
        problems += file_changes(periods, periods.closed[month])
    if problems:
        raise FinopsError("\n".join(dict.fromkeys(problems)))
    if stamps != passed and not periods.preview:
        write_atomically(path, msgspec.json.encode(stamps))
