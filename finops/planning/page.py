"""The planner's page, in the style of the statements."""

from pathlib import Path

from finops.common.figures import figure
from finops.config.settings import Settings
from finops.planning import tables
from finops.planning.tables import Answer
from finops.planning.tco import OWN_OFFER, Case
from finops.showback import charts
from finops.showback.pages import render

_LEAST_SHOWN = 20


def write_plan(path: Path, settings: Settings, case: Case, tco: Answer, sensitivity: Answer) -> None:
    when_full = tco["cost_per_gpu_hour"] * tco["utilisation"]
    curves = {"Owning": [(share, when_full * 100 / share) for share in range(_LEAST_SHOWN, 101, 2)]}
    offers = sorted(tco["renting"], key=lambda row: row["gpu_hour"])
    ours = [row for row in offers if row["offer"] == OWN_OFFER] or [row for row in offers if "paid" in row][:2]
    chosen = ours or offers[:: max(len(offers) // 2, 1)][:2]
    curves |= {
        f"Renting at {figure(row['gpu_hour'])}": [(_LEAST_SHOWN, row["gpu_hour"]), (100, row["gpu_hour"])]
        for row in chosen
    }
    base, spans = sensitivity["cost_per_gpu_hour"], []
    for factor in sensitivity["factors"]:
        low, high = sorted([factor["cost_at_low"], factor["cost_at_high"]])
        title = tables.title_of(factor["name"])
        spans += [
            (title, low - base, 0.0, "Cheaper", ""),
            (title, 0.0, high - base, "Dearer", f"{figure(low)} to {figure(high)}"),
        ]
    render(
        "plan.html",
        path,
        settings=settings,
        case=case,
        headlines=tables.headlines(tco),
        break_even_chart=charts.lines(
            "The cost of a GPU-hour by utilisation, owned and rented", curves, "Utilisation in %"
        ),
        sensitivity_chart=charts.bars(
            "How far each input moves the cost of a GPU-hour", spans, {"Cheaper": charts.DARK, "Dearer": charts.WASTE}
        ),
        tables=[*tables.tco_tables(tco), *tables.sensitivity_tables(sensitivity), tables.assumptions(tco)],
    )
