"""Finds what has changed in closed months."""

import msgspec

from finops.errors import FinopsError
from finops.model.books import Books
from finops.store.atomic import read_notes, write_atomically
from finops.store.closed import MANIFEST, ClosedMonth
from finops.store.data_folder import MONTH_FOLDERS
from finops.store.snapshots import stamp

RESTORE_CURE = "`finops verify --restore` puts the closed exports back, and keeps the changed ones beside them."
_MOST_SHOWN = 10


def missing_records(books: Books) -> list[str]:
    """Losing the record of a close must not open the month again."""
    found = [
        f"{path.parent} is a closed month, and its record {books.data.closed_dir / path.parent.name} is missing. "
        "Restore it from a backup."
        for path in sorted(books.workspace.exports_dir.glob(f"{MONTH_FOLDERS}/{MANIFEST}"))
        if path.parent.name not in books.closed
    ]
    previous = None
    for closed in books.closed.values():
        if closed.close.previous_manifest != previous or closed.close.month != closed.month:
            found.append(
                f"The close before {closed.month} is not the one that {closed.folder / MANIFEST} vouches for. "
                f"Restore {books.data.closed_dir} from a backup."
            )
        previous = closed.seal
    return found


def file_changes(books: Books, closed: ClosedMonth) -> list[str]:
    exports = closed.export_changes(books.workspace.exports_dir / closed.month)
    if len(exports) > _MOST_SHOWN:
        exports[_MOST_SHOWN:] = [f"So have {len(exports) - _MOST_SHOWN} more files."]
    return closed.record_changes() + exports + ([RESTORE_CURE] if exports else [])


def require_unchanged(books: Books) -> None:
    """Reads a month's files only if they were touched since they last passed. `finops verify` reads them all."""
    path = books.data.cache("verified")
    passed = read_notes(path, str)
    stamps = {
        month: stamp(closed.folder, closed.pending, books.workspace.exports_dir / month)
        for month, closed in books.closed.items()
    }
    problems = missing_records(books)
    for month in (month for month in stamps if passed.get(month) != stamps[month]):
        problems += file_changes(books, books.closed[month])
    if problems:
        raise FinopsError("\n".join(dict.fromkeys(problems)))
    if stamps != passed and not books.trial:
        write_atomically(path, msgspec.json.encode(stamps))
