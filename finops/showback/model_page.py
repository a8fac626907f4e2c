"""Lays out a model's page, for the portal and the exports. Its reader decides whose traffic it shows."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import cache
from itertools import groupby
from typing import Any, NamedTuple

import msgspec
from markupsafe import Markup

from finops.common.days import days_between, month_before, month_of, month_span
from finops.common.figures import figure
from finops.engine.database import Rows
from finops.render import charts
from finops.render.table import Table
from finops.views.model_tables import figures_table, price_change_table
from finops.views.planning.apis import at_mix
from finops.views.planning.measured import ModelMix
from finops.views.planning.references import Reference
from finops.views.planning.rows import ByKind
from finops.views.reader import Reader
from finops.views.steps import Days
from finops.views.wording import CALL_UNITS, call_price_text, mix_text, team_title

_LATENCIES = {"ttft": "Time to the first token", "tpot": "Time between tokens"}
_MOST_TEAMS = 20


class Section(NamedTuple):
    title: str
    note: str = ""
    chart: Markup | None = None
    is_wide: bool = False
    table: Table | None = None


class ModelPages:
    def __init__(self, reader: Reader, apis: tuple[list[Reference], str], zone: str) -> None:
        """`reader` covers the days to show, and monthly figures are the last month's. `zone` is that of a week."""
        first, last = reader.days.span
        month = month_of(max((day for day in reader.warehouse.days_run if first <= day <= last), default=last))
        self._reader, self._apis, self._zone, self._against = reader, apis, zone, month_before(month)
        self._monthly = replace(reader, days=Days(month_span(month)))
        self._compared = replace(reader, days=Days(month_span(month), month_span(self._against)))
        self._days = days_between(first, last)
        self._places = reader.warehouse.places
        self._grouped = cache(self._by_model)

    def _by_model(self, relation: str) -> dict[str, Rows]:
        """A relation is read once for all models."""
        monthly = {"model_cost": self._monthly, "model_mix": self._monthly, "price_change": self._compared}
        found = defaultdict(list)
        for row in monthly.get(relation, self._reader).rows(f"from {relation} order by all"):
            found[row["model"]].append(row)
        return found

    def sections(self, model: str, *, is_whole: bool) -> list[Section]:
        """Unless it `is_whole`, the page has only what the reader's own teams called and paid."""

        def rows(relation: str) -> Rows:
            return self._grouped(relation).get(model, [])

        costs = [row for row in rows("model_cost") if row["hosting"] == "self_hosted"] if is_whole else []
        if not costs:
            return [*self._own(rows("model_use"), rows("paid_by_day")), *_timeouts(rows("timeout_summary"))]
        cost, days, week = costs[0], rows("load_by_day"), rows("load_by_week_hour")
        found = [_of_table(figures_table(cost, self._places))]
        found += [_of_table(price_change_table(row, self._against)) for row in rows("price_change")]
        if cost["unit"] not in CALL_UNITS:
            found += [*self._price_by_day(days), *self._latency(days, cost)]
        found += [*self._week(week, "requests" if cost["unit"] in CALL_UNITS else "tokens"), *_replicas(week)]
        if cost["loaded_cost_per_1m_tokens"]:
            mixes = [msgspec.convert(row, ModelMix) for some in self._grouped("model_mix").values() for row in some]
            found += self._against_apis(cost, "This model, loaded", cost["loaded_cost_per_1m_tokens"], mixes)
        return [*found, *self._callers(rows("token_summary")), *_timeouts(rows("timeout_summary"))]

    def _own(self, uses: Rows, days: Rows) -> Iterator[Section]:
        for use in uses:
            table = Table("What the calls cost", [use])
            table.number("Requests", "requests", 0)
            table.text("Of", [mix_text(use)])
            table.number("Price" if use["unit"] in CALL_UNITS else "Per 1M tokens", [call_price_text(use)])
            table.number("Cost", "cost", self._places)
            yield _of_table(table, f"The weights of input and output are {use['weights']}." if use["weights"] else "")
            if use["cost_per_1m_tokens"] is not None:
                note = "It is what was paid for 1M tokens. The rates are monthly, so it moves with each day's mix."
                yield Section("Price by day", note, self._by_day("Price by day", days, "cost_per_1m_tokens", 3))
                yield from self._against_apis(use, "This model, as charged", use["cost_per_1m_tokens"], [])
        if uses:
            yield Section("Cost by day", chart=self._by_day("Cost by day", days, "cost", self._places))

    def _by_day(self, description: str, days: Rows, column: str, places: int, limit: float | None = None) -> Markup:
        parts = [
            charts.Column(row["day"], Decimal(value), charts.WASTE if limit and value > limit else charts.DARK)
            for row in days
            if (value := row[column]) is not None
        ]
        keys = [charts.Key("Above the target", charts.WASTE)] if limit else []
        return charts.columns(description, self._days, parts, places, legend=keys)

    def _price_by_day(self, days: Rows) -> Iterator[Section]:
        if any(row["cost_per_1m_tokens"] is not None for row in days):
            note = (
                "Each day's serving cost ÷ its tokens, for 1M. The engine's count is used where there is one. A day "
                "without a column has no known price. Callers pay the month's rate."
            )
            yield Section("Price by day", note, self._by_day("Price by day", days, "cost_per_1m_tokens", 3))

    def _latency(self, days: Rows, cost: dict[str, Any]) -> Iterator[Section]:
        met, missed, unjudged = (sum(row[f"hours_{kind}"] for row in days) for kind in ("met", "missed", "unjudged"))
        verdict = "It has no target. Set one to see its price within that."
        if any(cost[f"target_{kind}_ms"] for kind in _LATENCIES):
            verdict = f"{met:,} hours met the target and {missed:,} missed it. {unjudged:,} cannot be judged."
        known = [kind for kind in _LATENCIES if any(row[f"{kind}_p95_ms"] is not None for row in days)]
        cure = "" if known else " Its latency is unknown: that needs the engine's histograms, and 20 requests an hour."
        yield Section("Latency against the target", verdict + cure)
        for kind in known:
            title, limit = _LATENCIES[kind], cost[f"target_{kind}_ms"]
            note = "The 95th percentile of each day's slowest hour, in ms."
            if limit:
                note += f" The target is {limit:,g}."
            yield Section(title, note, self._by_day(title, days, f"{kind}_p95_ms", 0, limit))

    def _week(self, week: Rows, column: str) -> Iterator[Section]:
        if most := max((row[column] or 0 for row in week), default=0):
            shares = {row["hour_of_week"]: None if row[column] is None else row[column] / most for row in week}
            note = f"Per cent of the busiest hour's mean of {figure(most, 0)} {column}. Hours are in {self._zone}."
            chart = charts.week_map("Load by hour of the week", shares)
            yield Section("Load by hour of the week", note, chart, is_wide=True)

    def _against_apis(self, use: dict[str, Any], own: str, price: Decimal, used: Sequence[ModelMix]) -> list[Section]:
        cached, tokens = use["cached_tokens"] or 0, use["input_tokens"] + use["output_tokens"]
        mix = ByKind(*(float(count / tokens) for count in (use["input_tokens"] - cached, cached, use["output_tokens"])))
        (references, fault), title = self._apis, "An API at the same mix"
        if not (apis := sorted(at_mix(mix, references, used), key=lambda api: api[1])):
            return [Section(title, fault or "No API has a known price. Add one to reference_prices.csv.")]
        table = Table(title, [(own, price, ""), *apis], main=1)
        table.text("Served by", 0)
        table.number("Per 1M tokens", 1, 3)
        table.text("From", 2)
        return [_of_table(table, f"The mix is {mix_text(use)}. Quality is not compared. {fault}")]

    def _callers(self, callers: Rows) -> Iterator[Section]:
        if largest := sorted(callers, key=lambda row: -(row["cost"] or 0))[:_MOST_TEAMS]:
            table = Table("Callers", largest)
            table.text("Team", [team_title(row["team"]) for row in largest])
            table.number("Requests", "requests", 0)
            table.number("Mean price", map(call_price_text, largest))
            table.number("Cost", "cost", self._places)
            yield _of_table(table, f"The largest {_MOST_TEAMS} of {len(callers):,}." * (len(callers) > _MOST_TEAMS))


def _of_table(table: Table, note: str = "") -> Section:
    return Section(table.title, note, table=table)


def _replicas(week: Rows) -> Iterator[Section]:
    if not any(row["replicas_needed"] for row in week):
        return
    table = Table("Replicas that each hour needs")
    days = {day: list(hours) for day, hours in groupby(week, lambda row: charts.WEEKDAYS[row["hour_of_week"] // 24])}
    table.text("Day", list(days))
    table.text("Needed, by the hours", ["; ".join(_stretches(hours)) for hours in days.values()])
    table.number("Ran, at most", [max(row["replicas"] or 0 for row in hours) for hours in days.values()], 1)
    yield _of_table(table, "At most, as each is at its shown capacity in the busiest week. None is spare.")


def _stretches(hours: Rows) -> Iterator[str]:
    for needed, alike in groupby(hours, lambda row: row["replicas_needed"]):
        clock = [row["hour_of_week"] % 24 for row in alike]
        yield f"{figure(needed, 0)} from {clock[0]} to {clock[-1] + 1}"


def _timeouts(rows: Rows) -> Iterator[Section]:
    if rows:
        table = Table("Calls that timed out", sorted(rows, key=lambda row: -row["requests"])[:_MOST_TEAMS])
        table.text("Team", [team_title(row["team"]) for row in table.rows])
        table.number("Calls", "requests", 0)
        table.number("Seconds", "seconds", 1)
        yield _of_table(table, "They logged no tokens and are not charged, though the model may have worked on each.")
