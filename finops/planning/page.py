"""Writes the planner's page and its charts, in the style of the statements."""

from pathlib import Path

from markupsafe import Markup

from finops.common.figures import figure
from finops.common.safe_text import name_text
from finops.config.settings import Settings
from finops.planning.answers import percent
from finops.planning.case import Case
from finops.planning.offers import Offer, by_price
from finops.planning.sensitivity import Sensitivity
from finops.planning.tables import assumptions, sensitivity_tables, title_of
from finops.planning.tco import TotalCost
from finops.planning.tco_tables import headlines, offer_price, tco_tables
from finops.render import charts
from finops.showback.pages import render

_HEADROOM = 1.4


def write_plan(path: Path, settings: Settings, case: Case, tco: TotalCost, sensitivity: Sensitivity) -> None:
    base, spans = sensitivity.cost_per_gpu_hour, []
    for factor in sensitivity.factors:
        low, high = sorted([factor.cost_at_low, factor.cost_at_high])
        title = title_of(factor.name)
        spans += [
            charts.Bar(title, low - base, 0.0, "Cheaper"),
            charts.Bar(title, 0.0, high - base, "Dearer", f"{figure(low)} to {figure(high)}"),
        ]
    render(
        "plan.html",
        path,
        settings=settings,
        case=case,
        headlines=headlines(tco).lines,
        tco=tco,
        drawn=_drawn_offers(tco),
        break_even_chart=_break_even_chart(tco),
        sensitivity_chart=charts.bars(
            "How far each input moves the cost of a GPU-hour", spans, {"Cheaper": charts.DARK, "Dearer": charts.WASTE}
        ),
        tables=[*tco_tables(tco), *sensitivity_tables(sensitivity), assumptions(tco.assumptions, tco.capex_left_out)],
    )


def _drawn_offers(tco: TotalCost) -> list[Offer]:
    """Of the offers behind the verdict, or else the samples: the cheapest, one that was paid, and the dearest."""
    offers = tco.deciding or by_price(tco.renting)
    return offers[:1] + [one for one in offers[1:-1] if one.paid][:1] + offers[1:][-1:]


def _break_even_chart(tco: TotalCost) -> Markup:
    """The axes hold every crossing and every mark, so that the chart cannot say otherwise than the figures."""
    when_full, offers, marks = tco.cost_per_gpu_hour * tco.utilisation, _drawn_offers(tco), _marks(tco)
    top = _HEADROOM * max([when_full / min(marks.values()), *(one.useful_gpu_hour for one in offers)]) or 1
    curves = {"Owning": _paid_for_all_hours(when_full, top)}
    for one in offers:
        curves[f"{offer_price(one)} · {name_text(one.title)}"] = (
            _paid_for_all_hours(one.useful_gpu_hour * tco.utilisation, top)
            if one.reserved
            else [(x, one.gpu_hour) for x in (0, 100)]
        )
    return charts.lines(
        "The cost of a GPU-hour by utilisation, owned and rented",
        curves,
        {mark: (100 * share, when_full / share) for mark, share in marks.items()},
        x_axis=("Utilisation in %", 100),
        y_axis=(f"{tco.currency} a GPU-hour", top),
        places=3,
    )


def _paid_for_all_hours(when_full: float, top: float) -> list[tuple[float, float]]:
    """The curve falls fastest where it enters the chart, so its points are closest there."""
    shares = [max(when_full / top, 1e-4) ** (1 - step / 40) for step in range(41)]
    return [(100 * share, when_full / share) for share in shares]


def _marks(tco: TotalCost) -> dict[str, float]:
    assumed, today = tco.utilisation, tco.measured_utilisation
    marks = {f"Today: {percent(today)}": today} if today else {}
    if today != assumed:
        marks[f"Assumed: {percent(assumed)}"] = assumed
    # Labels point to the middle, so the outer one goes on top, where the other's line does not reach.
    return dict(sorted(marks.items(), key=lambda mark: -abs(mark[1] - 0.5)))
