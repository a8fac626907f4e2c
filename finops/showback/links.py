"""Where a statement leads: to the files beside it and its own other months. A department's also leads to its teams."""

from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from finops.common.safe_text import folder_name, namespace_folder, team_folder
from finops.views.report import Report

ALL_MONTHS = "all-months"
"""The folder of the indexes. It lies beside the months' folders, as those of closed months cannot change."""
STATEMENT, DEPARTMENT = "showback", "department"
# A program that adds up every showback.xlsx must not count a namespace on top of its teams.
NAMESPACE_WORKBOOK = "statement.xlsx"
PARTS_PAGE = "namespaces.html"
"""A namespace's own statement may have other teams' cost, so a team's parts of namespaces are in its own folder."""


def href(target: Path, folder: Path) -> str:
    """From a page in `folder`. Both are relative to the exports."""
    return "../" * len(folder.parts) + quote(target.as_posix())


def team_page(name: str, *, is_department: bool = False, is_beside: bool = False) -> str:
    """From the overview, or from a page in the folder of another team that `is_beside` it."""
    folder = Path("..", team_folder(name).name) if is_beside else team_folder(name)
    return quote((folder / f"{DEPARTMENT if is_department else STATEMENT}.html").as_posix())


def namespace_page(cluster: str, namespace: str) -> str:
    return quote((namespace_folder(cluster, namespace) / f"{STATEMENT}.html").as_posix())


def model_page(model: str) -> Path:
    return Path("models", folder_name(model), "model.html")


class Links(NamedTuple):
    workbook: str
    has_extract: bool
    earlier: str | None
    all_months: str


class Linker:
    def __init__(self, report: Report, extracts: Collection[Path], frozen: Collection[str] | None) -> None:
        """`extracts` are the folders with a focus.csv, and `frozen` the pages of the month before, if it is closed."""
        self._report, self._extracts = report, extracts
        # An earlier release may have frozen other pages than today's.
        self._earlier = set(_earlier_pages(report) if frozen is None else map(Path, frozen))

    def links(self, page: Path, workbook: str) -> Links:
        folder, against = Path(self._report.month, page.parent), self._report.against
        return Links(
            workbook,
            # A department's extract has only its own cost, so it is not that of the department's statement.
            has_extract=page.stem == STATEMENT and page.parent in self._extracts,
            earlier=href(against / page, folder) if against and page in self._earlier else None,
            all_months=href(ALL_MONTHS / page.with_name("index.html"), folder),
        )


def _earlier_pages(report: Report) -> Iterator[Path]:
    for row in report.read("earlier_subject"):
        if row["scope"] == "namespace":
            yield namespace_folder(row["cluster"], row["name"]) / f"{STATEMENT}.html"
        else:
            yield team_folder(row["name"]) / f"{STATEMENT if row['scope'] == 'team' else DEPARTMENT}.html"
