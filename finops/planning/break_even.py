"""Draws the cost of owning against that of renting, by utilisation."""

from markupsafe import Markup

from finops.common.safe_text import name_text
from finops.engine.database import Rows
from finops.planning.tables import Answer, offer_price, percent
from finops.planning.verdict import deciding
from finops.render import charts

_DESCRIPTION = "The cost of a GPU-hour by utilisation, owned and rented"
_HEADROOM = 1.4


def drawn_offers(offers: Rows) -> Rows:
    """Returns the cheapest and the dearest offer at the assumed utilisation, and one that was really paid."""
    offers = deciding(offers)
    return offers[:1] + [row for row in offers[1:-1] if "paid" in row][:1] + offers[1:][-1:]


def break_even_chart(tco: Answer) -> Markup:
    """The axes hold every crossing and every mark, so that the chart cannot say otherwise than the figures."""
    when_full, offers, marks = tco["cost_per_gpu_hour"] * tco["utilisation"], drawn_offers(tco["renting"]), _marks(tco)
    top = _HEADROOM * max([when_full / min(marks.values()), *(row["useful_gpu_hour"] for row in offers)]) or 1
    curves = {"Owning": _paid_for_all_hours(when_full, top)}
    for row in offers:
        curves[f"{offer_price(row)} · {name_text(row['offer'])}"] = (
            _paid_for_all_hours(row["useful_gpu_hour"] * tco["utilisation"], top)
            if row["reserved"]
            else [(x, row["gpu_hour"]) for x in (0, 100)]
        )
    return charts.lines(
        _DESCRIPTION,
        curves,
        {mark: (100 * share, when_full / share) for mark, share in marks.items()},
        x_axis=("Utilisation in %", 100),
        y_axis=(f"{tco['currency']} a GPU-hour", top),
        places=3,
    )


def _paid_for_all_hours(when_full: float, top: float) -> list[tuple[float, float]]:
    """The curve falls fastest where it enters the chart, so its points are closest there."""
    shares = [max(when_full / top, 1e-4) ** (1 - step / 40) for step in range(41)]
    return [(100 * share, when_full / share) for share in shares]


def _marks(tco: Answer) -> dict[str, float]:
    assumed, today = tco["utilisation"], tco["measured_utilisation"]
    marks = {f"Today: {percent(today)}": today} if today else {}
    if today != assumed:
        marks[f"Assumed: {percent(assumed)}"] = assumed
    # Labels point to the middle, so the outer one goes on top, where the other's line does not reach.
    return dict(sorted(marks.items(), key=lambda mark: -abs(mark[1] - 0.5)))
