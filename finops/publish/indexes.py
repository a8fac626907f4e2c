"""Writes the indexes of months: one for the estate, and one for each team and namespace, which names no other.

They list the files that are there, so they also lead to months that an earlier release wrote. They hold no amounts, and
so change only when a month, a statement or a close is added.
"""

import os
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from finops.common.errors import ConfigError
from finops.config.settings import Settings
from finops.showback.links import ALL_MONTHS, DEPARTMENT, NAMESPACE_WORKBOOK, STATEMENT, href
from finops.showback.pages import rendered
from finops.store.atomic import drafting
from finops.store.closed import MANIFEST
from finops.store.data_folder import MONTH_FOLDERS
from finops.store.digests import files_below
from finops.store.migrations.older_exports import in_todays_spelling, without_copied_pages
from finops.views.wording import name_title, team_title

INDEX = "index.html"
_MARK = b'<meta name="generator" content="finops">'
_FILES = {
    INDEX: "Overview",
    f"{DEPARTMENT}.html": "Department's statement",
    f"{STATEMENT}.html": "Statement",
    **{name: name for name in (f"{DEPARTMENT}.xlsx", f"{STATEMENT}.xlsx", NAMESPACE_WORKBOOK)},
    **{name: name for name in ("focus.csv", "focus.parquet", "journal.csv")},
}


@dataclass(frozen=True)
class _Entry:
    month: str
    status: str
    folder: Path
    """The path is relative to the exports."""
    files: list[str]


def is_ours(page: Path) -> bool:
    return page.is_file() and _MARK in page.read_bytes()


def refuse_foreign_folder(exports: Path) -> None:
    folder = exports / ALL_MONTHS
    pages = [folder] if folder.is_file() else list(files_below(folder).values())
    if pages and not any(is_ours(page) for page in pages if page.name == INDEX):
        raise ConfigError(f"{folder} was not written by finops, and would be replaced. Move it, or set exports_dir.")


def write_indexes(exports: Path, settings: Settings) -> None:
    """Call with the workspace lock held."""
    entries: dict[Path, list[_Entry]] = defaultdict(list)
    for entry in _entries(exports):
        entries[in_todays_spelling(entry.folder.relative_to(entry.month))].append(entry)
    pages = {place / INDEX: _page(settings, place, ALL_MONTHS / place, listed) for place, listed in entries.items()}
    front, front_page = exports / INDEX, _page(settings, Path(), Path(), entries[Path()])
    held = {Path(name): path.read_bytes() for name, path in files_below(exports / ALL_MONTHS).items()}
    with drafting() as drafts:
        if held != pages:
            draft = drafts.add(exports / ALL_MONTHS)
            for path, content in pages.items():
                (draft / path).parent.mkdir(parents=True, exist_ok=True)
                (draft / path).write_bytes(content)
        # Someone's own front page stays. No page needs this one.
        if not front.exists() or (is_ours(front) and front.read_bytes() != front_page):
            drafts.add(front).write_bytes(front_page)


def _entries(exports: Path) -> Iterator[_Entry]:
    """Yields the latest month first."""
    for month in sorted(exports.glob(MONTH_FOLDERS), reverse=True):
        status = "final" if (month / MANIFEST).exists() else "provisional"
        for folder, _, names in os.walk(month):
            if files := without_copied_pages([name for name in _FILES if name in names]):
                yield _Entry(month.name, status, Path(folder).relative_to(exports), files)


def _title(place: Path) -> str:
    names = [unquote(part.partition("~")[0]) + "…" * ("~" in part) for part in place.parts[1:]]
    return team_title(names[0]) if len(names) == 1 else name_title("/".join(names)) or "GPU cluster cost"


def _page(settings: Settings, place: Path, folder: Path, entries: list[_Entry]) -> bytes:
    months = [(one, {_FILES[name]: href(one.folder / name, folder) for name in one.files}) for one in entries]
    return rendered("months.html", settings=settings, name=_title(place), months=months).encode()
