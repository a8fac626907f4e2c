"""Reads nodes.csv, which says which nodes exist, where and when."""

import heapq
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import partial
from pathlib import Path

from finops.common.csv_text import as_csv
from finops.common.safe_text import spreadsheet_text
from finops.config.amounts import Amount
from finops.config.hardware import Hardware
from finops.config.other_columns import DATE_OR_YES, DURATION, ENDING, NOT_ZERO, RefusedColumn, with_word
from finops.config.spelling import evident_date_order, parse_day
from finops.config.spreadsheet import Row, one_of
from finops.config.typed_table import Layout, TableReader

REQUIRED_COLUMNS = ("cluster", "node", "class", "site", "in_service")
OPTIONAL_COLUMNS = ("retired", "depreciation_from", "capex")
_LONGEST_MOVE = timedelta(days=90)
_DATE_COLUMNS = ("in_service", "retired", "depreciation_from")
_RETIREMENT_CURE = "Give the first day on which the node costs nothing in the column retired"
_ending = partial(RefusedColumn, meaning="the end of the node's service", cure=_RETIREMENT_CURE, settled_by="retired")
_REFUSED_COLUMNS = (
    _ending(ENDING, cell=DATE_OR_YES),
    _ending(
        with_word("status|state|lifecycle"),
        cell=r"(retired|decom|disposed|sold|scrapped|removed|returned|inactive|written.off|out.of.service).*",
    ),
    _ending("(is )?(active|in use)", cell="n|no|false|0"),
    RefusedColumn(
        r"(dep|depr|deprec\w*|amorti\w*) (start\w*|begin\w*|since|from|date)( date)?|(start|begin) (of )?depr\w*",
        "the start of depreciation",
        "Give it in the column depreciation_from",
        settled_by="depreciation_from",
    ),
    RefusedColumn(
        r"((purchase|acquisition|invoice|original|historical|asset|unit|total|net|actual) )?"
        r"(price|cost|value|amount|paid)( paid)?( eur| usd| gbp| chf)?"
        r"|kaufpreis|anschaffungs(kosten|wert)|precio|prix",
        "what was paid",
        "Give it in the column capex",
        NOT_ZERO,
        "capex",
    ),
    RefusedColumn(
        rf"{DURATION}|{with_word('useful life|lifetime|lifespan|residual|salvage')}|life( .*)?"
        r"|depr\w* (years|months|period|term|life|rate)",
        "a term of depreciation",
        "Set depreciation_years and residual_value in the node's class",
        NOT_ZERO,
    ),
)
REGISTER = Layout(REQUIRED_COLUMNS, OPTIONAL_COLUMNS, {}, "capex", "in_service", _REFUSED_COLUMNS)


@dataclass(frozen=True)
class Placement:
    """A placement puts a node, a storage pool or a service in one cluster, class and site for one period."""

    cluster: str
    node: str
    node_class: str
    site: str
    in_service: date
    retired: date
    depreciation_from: date
    capex: Amount | None = None
    resumes: date | None = None
    """On this day a later row goes on depreciating the same purchase."""
    is_identity_assumed: bool = False
    """A node of this name left another cluster, and the register does not say whether this is the same one."""

    def is_in_service(self, day: date) -> bool:
        return self.in_service <= day < self.retired


def register_rows(
    path: Path, hardware: Hardware, clusters: Collection[str], reader: TableReader
) -> list[tuple[Row, Placement]]:
    """Returns each row as it stands, before it inherits anything from an earlier one."""
    if not hardware.classes and not path.exists():
        return []
    rows = reader.rows(path, REGISTER, partial(_is_dated_by_its_class, hardware))
    rented = {name.lower() for name in hardware.rented_classes} - {name.lower() for name in hardware.classes}
    dates = [row.cells[column] for row in rows for column in _DATE_COLUMNS if column in row.cells]
    day = partial(parse_day, order=reader.spelling.date_order or evident_date_order(dates))
    entries = []
    for row in rows:
        if row.cells.get("class", "").lower() in rented:
            raise row.error(
                "class",
                f"{row.cells['class']} is rented by the hour, and a row here would be charged all day. "
                "Remove the row, and match the node under `rented` in hardware.yaml",
            )
        node_class = row.required("class", one_of(hardware.classes, "class in hardware.yaml"))
        in_service = row.optional("in_service", day) or hardware.classes[node_class].in_service
        if in_service is None:
            raise row.error("in_service", f"is empty. Fill it in, or give the class {node_class} an in_service")
        placement = Placement(
            cluster=row.required("cluster", one_of(clusters, "cluster in finops.yaml")),
            node=row.required("node", str.lower),  # Kubernetes names are lower case
            node_class=node_class,
            site=row.required("site", one_of(hardware.sites, "site in hardware.yaml")),
            in_service=in_service,
            retired=row.optional("retired", day) or date.max,
            depreciation_from=row.optional("depreciation_from", day) or in_service,
            capex=_paid(row, reader) if "capex" in row.cells else None,
        )
        if placement.retired <= in_service:
            raise row.error("retired", "must be after in_service; it is the first day on which the node costs nothing")
        if placement.capex and placement.capex.value and not hardware.classes[node_class].capex:
            raise row.error(
                "capex",
                f"the class {node_class} is leased, so it has no life over which to write this off. "
                "Empty the cell, or give the node a class with capex and depreciation_years",
            )
        entries.append((row, placement))
    return entries


def _is_dated_by_its_class(hardware: Hardware, row: Row) -> bool:
    dated = {name.lower() for name, one in hardware.classes.items() if one.in_service}
    return row.cells.get("class", "").lower() in dated and row.cells.keys() >= {"cluster", "node", "site"}


def register_text(rows: Iterable[tuple[str, str, str, str, date | None, date | None]]) -> str:
    """Writes a header and the rows. Each has a cluster, a node, its class and site, and when it came and left."""
    cells = ((cluster, spreadsheet_text(node), *rest) for cluster, node, *rest in rows)
    return as_csv([*REQUIRED_COLUMNS, "retired"], cells)


def _paid(row: Row, reader: TableReader) -> Amount:
    value, currency = reader.amount(row, "capex")
    if value < 0:
        raise row.error("capex", f"'{row.cells['capex']}' is out of range. Give the total that was paid")
    return Amount(value=float(value), currency=currency)


def follow_moves(entries: list[tuple[Row, Placement]]) -> list[Placement]:
    """Links each row to the one that it continues, so that a node that moves is depreciated once."""
    entries = sorted(entries, key=lambda entry: (entry[1].in_service, entry[1].cluster, entry[1].node))
    placements = [placement for _, placement in entries]
    latest: dict[tuple[str, str], int] = {}
    departures = _Departures(placements)
    for index, (row, placement) in enumerate(entries):
        before = latest.get((placement.cluster, placement.node))
        if before is not None and placements[before].retired > placement.in_service:
            raise row.error(
                "in_service",
                f"{placement.node} is still in service by row {entries[before][0].number}. "
                f"Set `retired` there to {placement.in_service}, or delete one of the rows",
            )
        is_dated = "depreciation_from" in row.cells
        if before is None or before in departures.linked:
            namesakes = departures.named_like(placement)
            before = departures.same_purchase(placement) if is_dated else departures.same_name(placement)
            placement = replace(placement, is_identity_assumed=not is_dated and bool(namesakes))
        if before is not None:
            departures.linked.add(before)
            earlier = placements[before]
            if not is_dated:
                placement = replace(placement, depreciation_from=earlier.depreciation_from)
            if placement.depreciation_from == earlier.depreciation_from:
                placements[before] = replace(earlier, resumes=placement.in_service)
                if placement.capex is None and placement.node_class == earlier.node_class:
                    placement = replace(placement, capex=earlier.capex)
        latest[placement.cluster, placement.node] = index
        placements[index] = placement
        departures.expect(index)
    return sorted(placements, key=lambda one: (one.node, one.in_service, one.cluster))


class _Departures:
    """Keeps the rows that have ended and that no later row continues yet. Ask it in the order of `in_service`."""

    def __init__(self, placements: list[Placement]) -> None:
        self.linked: set[int] = set()
        self._rows = placements
        self._starts = {(one.cluster, one.node, one.in_service) for one in placements}
        self._ranks: dict[tuple[str, str], int] = {}
        self._by_name: dict[str, dict[str, int]] = defaultdict(dict)
        self._leaving: list[tuple[date, int]] = []
        self._by_purchase: dict[tuple[date, str], list[tuple[int, int]]] = defaultdict(list)

    def expect(self, at: int) -> None:
        row = self._rows[at]
        self._ranks.setdefault((row.cluster, row.node), at)
        self._by_name[row.node][row.cluster] = at
        heapq.heappush(self._leaving, (row.retired, at))

    def named_like(self, new: Placement) -> list[int]:
        return [at for at in self._by_name[new.node].values() if self._has_left(at, new.in_service)]

    def same_name(self, new: Placement) -> int | None:
        """Clusters reuse names, so only like hardware that left another cluster lately counts as the same node."""
        alike = (at for at in self.named_like(new) if self._rows[at].node_class == new.node_class)
        return next((at for at in alike if self._is_recent(at, new.in_service)), None)

    def same_purchase(self, new: Placement) -> int | None:
        """A row with the `depreciation_from` of a node that has left continues it, perhaps under a new name."""
        for at in self.named_like(new):
            if self._rows[at].depreciation_from == new.depreciation_from:
                return at
        while self._leaving and self._leaving[0][0] <= new.in_service:
            row = self._rows[at := heapq.heappop(self._leaving)[1]]
            rank = self._ranks[row.cluster, row.node]
            heapq.heappush(self._by_purchase[row.depreciation_from, row.node_class], (rank, at))
        # A row that does not fit today fits on no later day either.
        waiting = self._by_purchase[new.depreciation_from, new.node_class]
        while waiting:
            at = heapq.heappop(waiting)[1]
            if self._has_left(at, new.in_service) and self._is_recent(at, new.in_service):
                return at
        return None

    def _has_left(self, at: int, day: date) -> bool:
        row = self._rows[at]
        return at not in self.linked and row.retired <= day and (row.cluster, row.node, day) not in self._starts

    def _is_recent(self, at: int, day: date) -> bool:
        return day - self._rows[at].retired <= _LONGEST_MOVE
