"""Draws the cost over time, stacked by the first key that it is grouped by."""

from collections.abc import Callable, Iterable
from datetime import date

from markupsafe import Markup

from finops.common.days import DAY
from finops.render import charts
from finops.views.cost import Cost
from finops.views.keys import MONTH, WEEK, Key
from finops.views.names import key_title, value_title
from finops.views.selection import keys_of
from finops.views.spelling import usual_names


def trend_chart(cost: Cost, leads_to: Callable[[Iterable[tuple[Key, str]]], str | None]) -> Markup:
    period, reader, step, key = cost.selection.period, cost.visit.reader, cost.step, cost.series
    say, rows = reader.warehouse.say, cost.over_time()
    names = [row["name"] for row in sorted(rows, key=lambda row: row["place"])]
    colours = charts.colours([*usual_names(reader, keys_of(cost.visit.workspace.settings))[key], *filter(None, names)])

    def series(name: str | None) -> charts.Key:
        if name is None:
            return charts.Key("All others", charts.OTHERS)
        return charts.Key(value_title(key, name, say), colours[name], leads_to([(key, name)]) or "")

    def start_of(day: date) -> date:
        return day.replace(day=1) if step == MONTH else day - day.weekday() * DAY if step == WEEK else day

    legend = {name: series(name) for name in dict.fromkeys(names)}
    parts = [
        charts.Column(
            date.fromisoformat(f"{row['step']}-01"[:10]),
            row["cost"],
            legend[row["name"]].colour,
            legend[row["name"]].name,
            leads_to([(step, row["step"]), *[(key, row["name"])] * (row["name"] is not None)]) or "",
        )
        for row in rows
    ]
    steps = list(dict.fromkeys(map(start_of, period.days)))
    run = set(map(start_of, set(period.days) - set(period.missing)))
    return charts.columns(
        f"Cost over time by {key_title(key, say)}. The table below has the totals.",
        steps,
        parts,
        reader.warehouse.places,
        step="month" if step == MONTH else "week" if step == WEEK else "day",
        legend=legend.values(),
        not_run=[one for one in steps if one not in run],
    )
