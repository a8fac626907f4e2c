"""nodes.csv: which nodes exist, where and when."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import partial
from pathlib import Path

from finops.config.hardware import Amount, Hardware, split_currency
from finops.config.spelling import DecimalMark, evident_date_order, parse_day, parse_number
from finops.config.spreadsheet import Row, Spelling, one_of, read_table

REQUIRED_COLUMNS = ("cluster", "node", "class", "site", "in_service")
OPTIONAL_COLUMNS = ("retired", "depreciation_from", "capex")
_LONGEST_MOVE = timedelta(days=90)
_DATE_COLUMNS = ("in_service", "retired", "depreciation_from")


@dataclass(frozen=True)
class Placement:
    """A node, or a storage pool, in one cluster, class and site for one period."""

    cluster: str
    node: str
    node_class: str
    site: str
    in_service: date
    retired: date
    depreciation_from: date
    capex: Amount | None = None
    resumes: date | None = None
    """When a later row goes on depreciating the same purchase."""
    is_identity_assumed: bool = False
    """A node of this name left another cluster, and the register does not say whether this is the same one."""

    def is_in_service(self, day: date) -> bool:
        return self.in_service <= day < self.retired


def read_register(path: Path, hardware: Hardware, clusters: Collection[str], spelling: Spelling) -> list[Placement]:
    rows = read_table(path, REQUIRED_COLUMNS, OPTIONAL_COLUMNS)
    dates = [row.cells[column] for row in rows for column in _DATE_COLUMNS if column in row.cells]
    day = partial(parse_day, order=spelling.date_order or evident_date_order(dates))
    entries = []
    for row in rows:
        in_service = row.required("in_service", day)
        placement = Placement(
            cluster=row.required("cluster", one_of(clusters, "cluster in finops.yaml")),
            node=row.required("node", str.lower),  # Kubernetes names are lower case
            node_class=row.required("class", one_of(hardware.classes, "class in hardware.yaml")),
            site=row.required("site", one_of(hardware.sites, "site in hardware.yaml")),
            in_service=in_service,
            retired=row.optional("retired", day) or date.max,
            depreciation_from=row.optional("depreciation_from", day) or in_service,
            capex=row.optional("capex", partial(_amount, decimal_mark=spelling.decimal_mark)),
        )
        if placement.retired <= in_service:
            raise row.error("retired", "must be after in_service; it is the first day on which the node costs nothing")
        entries.append((row, placement))
    return _follow_moves(entries)


def _amount(text: str, decimal_mark: DecimalMark | None) -> Amount:
    number, currency = split_currency(text)
    value = float(parse_number(number, decimal_mark))
    if not 0 <= value <= 1e12:
        raise ValueError(f"'{text}' is out of range. Give the total that was paid")
    return Amount(value=value, currency=currency)


def _follow_moves(entries: list[tuple[Row, Placement]]) -> list[Placement]:
    """Links each row to the one that it continues, so that a node that moves is depreciated once."""
    entries = sorted(entries, key=lambda entry: (entry[1].in_service, entry[1].cluster, entry[1].node))
    placements = [placement for _, placement in entries]
    latest: dict[tuple[str, str], int] = {}
    linked: set[int] = set()
    for index, (row, placement) in enumerate(entries):
        before = latest.get((placement.cluster, placement.node))
        if before is not None and placements[before].retired > placement.in_service:
            raise row.error(
                "in_service",
                f"{placement.node} is still in service by row {entries[before][0].number}. "
                f"Set `retired` there to {placement.in_service}, or delete one of the rows",
            )
        is_dated = "depreciation_from" in row.cells
        if before is None or before in linked:
            staying = {(one.cluster, one.node) for one in placements[index:] if one.in_service == placement.in_service}
            left = {
                at: placements[at]
                for key, at in latest.items()
                if at not in linked and key not in staying and placements[at].retired <= placement.in_service
            }
            before = _same_purchase(placement, left) if is_dated else _same_name(placement, left)
            is_assumed = not is_dated and any(one.node == placement.node for one in left.values())
            placement = replace(placement, is_identity_assumed=is_assumed)
        if before is not None:
            linked.add(before)
            earlier = placements[before]
            if not is_dated:
                placement = replace(placement, depreciation_from=earlier.depreciation_from)
            if placement.depreciation_from == earlier.depreciation_from:
                placements[before] = replace(earlier, resumes=placement.in_service)
                if placement.capex is None and placement.node_class == earlier.node_class:
                    placement = replace(placement, capex=earlier.capex)
        latest[placement.cluster, placement.node] = index
        placements[index] = placement
    return sorted(placements, key=lambda one: (one.node, one.in_service, one.cluster))


def _same_name(placement: Placement, left: dict[int, Placement]) -> int | None:
    """Clusters reuse names, so only like hardware that left another cluster lately counts as the same node."""
    alike = (at for at, one in left.items() if (one.node, one.node_class) == (placement.node, placement.node_class))
    return next((at for at in alike if placement.in_service - left[at].retired <= _LONGEST_MOVE), None)


def _same_purchase(placement: Placement, left: dict[int, Placement]) -> int | None:
    """A row with the `depreciation_from` of a node that has left continues it, perhaps under a new name."""
    dated = [at for at, one in left.items() if one.depreciation_from == placement.depreciation_from]
    renamed = (
        at
        for at in dated
        if left[at].node_class == placement.node_class and placement.in_service - left[at].retired <= _LONGEST_MOVE
    )
    return next((at for at in dated if left[at].node == placement.node), next(renamed, None))
