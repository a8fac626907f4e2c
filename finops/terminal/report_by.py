"""Divides the whole cost by any mix of teams, places, models and dimensions, for `finops report --by`."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import product

from finops.common.days import day_ranges
from finops.common.errors import ConfigError, FinopsError, listing
from finops.common.figures import printable, whole_cents
from finops.config.fields import nearest, repeated
from finops.config.settings import Settings
from finops.engine.database import quote_text
from finops.render.rows import MOST_TABLE_ROWS, print_rows
from finops.render.table import Table
from finops.render.text import print_table, say
from finops.terminal.report_days import gap_notes, print_heading
from finops.views.report import Report

_log = logging.getLogger(__name__)
_COLUMNS = {name: name for name in ("team", "ancestor", "cluster", "namespace", "workload", "model", "kind")}
_COLUMNS["class"] = "node_class"
_UNDER_SLURM = {"account": "namespace", "job": "workload"}
_TAG = "tag:"
_OVERLAP = "A team is also in each department above it, so the rows overlap. Do not add them up."

Amounts = dict[tuple[str, ...], Decimal]


@dataclass(frozen=True)
class Key:
    title: str
    dimension: str | None = None

    @property
    def sql(self) -> str:
        """The value is a list, since one charge counts under several ancestors."""
        if self.title == "ancestor":
            return "ancestors"
        value = f"tags[{quote_text(self.dimension)}]" if self.dimension else _COLUMNS[self.title]
        return f"[coalesce({value}, '__none__')]"


def print_report_by(report: Report, settings: Settings, by: str, output: str) -> None:
    report.engine.build("period_tagged_cost")
    tagged = report.engine.rows("select distinct unnest(map_keys(tags)) as name from period_tagged_cost")
    keys = keys_of(by, sorted({*(one.name for one in settings.dimensions), *(row["name"] for row in tagged)}))
    rows = sorted(amounts_by(report, keys).items(), key=lambda row: (-row[1], row[0]))
    notes, titles = list(_notes(report, keys)), [key.title for key in keys]
    if output != "table":
        for note in (*gap_notes(report), *notes):
            _log.warning(printable(note))
        print_rows([*titles, "cost", "currency"], ([*names, cost, settings.currency] for names, cost in rows), output)
        return
    lines, overlap = [[*names, cost] for names, cost in rows[:MOST_TABLE_ROWS]], "ancestor" in titles
    if rest := [cost for _, cost in rows[MOST_TABLE_ROWS:]]:
        lines.append([f"{len(rest):,} more rows", *[""] * (len(keys) - 1), "" if overlap else sum(rest)])
        notes.append("--format csv prints every row.")
    shown = [key.title if key.dimension else report.words().word(key.title) for key in keys]
    table = Table(f"By {', '.join(shown)}", lines)
    for at, key in enumerate(keys):
        table.text(shown[at] if key.dimension else shown[at].capitalize(), at)
    table.number("Cost", len(keys), report.places)
    if not overlap:
        table.total("Total", report.money(report.total))
    print_heading(report, settings.currency)
    print_table(table)
    say(*notes)


def keys_of(by: str, dimensions: Sequence[str]) -> list[Key]:
    keys = [_key(name.strip(), dimensions) for name in ([by] if by in dimensions else by.split(","))]
    if twice := repeated(f"{_TAG}{key.dimension}" if key.dimension else key.title for key in keys):
        raise ConfigError(f"--by names {twice.removeprefix(_TAG)} twice. Give it once.")
    return keys


def _key(typed: str, dimensions: Sequence[str]) -> Key:
    """A dimension answers to its name, and to the part after its last slash. After `tag:`, only dimensions do."""
    if typed.lower() in _COLUMNS:
        return Key(typed.lower())
    name = typed.removeprefix(_TAG)
    matches = (
        [one for one in dimensions if one == name]
        or [one for one in dimensions if one.lower() == name.lower()]
        or [one for one in dimensions if one.lower().rpartition("/")[2] == name.lower()]
    )
    if len(matches) > 1:
        raise ConfigError(f"--by: '{typed}' could be {listing(matches)}. Give one of these.")
    if not matches and typed.lower() in _UNDER_SLURM:
        return Key(_UNDER_SLURM[typed.lower()])
    if not matches:
        known = [*_COLUMNS, *(_TAG + one if one.lower() in _COLUMNS else one for one in dimensions)]
        guess = nearest(typed, known)
        choices = f" Choose from: {listing(known, most=30)}." if guess.endswith("?") else ""
        raise ConfigError(f"--by: '{typed}' is no column, and not under `dimensions` in finops.yaml. {guess}{choices}")
    return Key(_TAG + typed if typed in ("cost", "currency") else typed, matches[0])


def amounts_by(report: Report, keys: Sequence[Key]) -> Amounts:
    """Returns whole cents. A team's rows add up to its total, and a department's rows to those of its teams."""
    report.engine.build("period_tagged_cost")
    lists = ", ".join(key.sql for key in keys)
    query = f"select team, [{lists}], sum(cost) from period_tagged_cost group by all order by all"
    rows = report.engine.execute(query).fetchall()
    _require_whole(report, rows)
    by_team = any(key.title in ("team", "ancestor") for key in keys)
    groups: dict[str, dict[tuple[tuple[str, ...], ...], Decimal]] = defaultdict(lambda: defaultdict(Decimal))
    for team, values, cost in rows:
        groups[team if by_team else ""][tuple(map(tuple, values))] += cost
    amounts: Amounts = defaultdict(Decimal)
    for team, costs in groups.items():
        total = report.team_totals.get(team, Decimal(0)) if by_team else report.total
        for values, amount in zip(costs, whole_cents(list(costs.values()), total, report.unit), strict=True):
            for names in product(*values):
                amounts[names] += amount
    return amounts


def _require_whole(report: Report, rows: Sequence[tuple[str, object, Decimal]]) -> None:
    left = defaultdict(Decimal, {row["team"]: row["total_cost"] for row in report.read("team_summary")})
    for team, _, cost in rows:
        left[team] -= cost
    if short := [team for team, amount in left.items() if abs(amount) > report.unit / 2]:
        raise FinopsError(
            f"tagged_cost does not add up to the cost of {listing(short)}, as in a warehouse that an earlier release "
            "wrote. `finops run` writes it again."
        )


def _notes(report: Report, keys: Sequence[Key]) -> Iterator[str]:
    for key in keys:
        if key.title == "ancestor":
            yield _OVERLAP
        elif key.dimension:
            query = "select distinct day from period_tagged_cost where not map_contains(tags, ?)"
            if days := [row["day"] for row in report.engine.rows(query, key.dimension)]:
                yield (
                    f"{key.dimension} has not been worked out for {day_ranges(days)}, so that cost is under __none__. "
                    "`finops run` fills it in, as far as the stored inputs allow."
                )
    if any(key.dimension for key in keys):
        yield from (f"{row['subject']}: {row['message']}" for row in report.read("dimension_gap"))
