"""Writes the planner's page, in the style of the statements."""

from pathlib import Path

from finops.common.figures import figure
from finops.config.settings import Settings
from finops.planning import tables
from finops.planning.break_even import break_even_chart, drawn_offers
from finops.planning.tables import Answer
from finops.planning.tco import Case
from finops.render import charts
from finops.showback.pages import render


def write_plan(path: Path, settings: Settings, case: Case, tco: Answer, sensitivity: Answer) -> None:
    base, spans = sensitivity["cost_per_gpu_hour"], []
    for factor in sensitivity["factors"]:
        low, high = sorted([factor["cost_at_low"], factor["cost_at_high"]])
        title = tables.title_of(factor["name"])
        spans += [
            charts.Bar(title, low - base, 0.0, "Cheaper"),
            charts.Bar(title, 0.0, high - base, "Dearer", f"{figure(low)} to {figure(high)}"),
        ]
    render(
        "plan.html",
        path,
        settings=settings,
        case=case,
        headlines=tables.headlines(tco).lines,
        verdict=tco["verdict"],
        offers=tco["renting"],
        drawn=drawn_offers(tco["renting"]),
        break_even_chart=break_even_chart(tco),
        sensitivity_chart=charts.bars(
            "How far each input moves the cost of a GPU-hour", spans, {"Cheaper": charts.DARK, "Dearer": charts.WASTE}
        ),
        tables=[*tables.tco_tables(tco), *tables.sensitivity_tables(sensitivity), tables.assumptions(tco)],
    )
