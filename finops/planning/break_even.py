"""The chart of owning against renting, by utilisation."""

from markupsafe import Markup

from finops.common.figures import figure
from finops.engine.database import Rows
from finops.planning.tables import Answer, offer_price, percent
from finops.planning.verdict import deciding
from finops.showback import charts
from finops.showback.wording import name_text

_DESCRIPTION = "The cost of a GPU-hour by utilisation, owned and rented"
_HEADROOM = 1.4


def drawn_offers(offers: Rows) -> Rows:
    """The cheapest and the dearest, at the utilisation assumed, and one that was really paid."""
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
    rows: Rows = [{"name": name, "x": x, "y": y} for name, points in curves.items() for x, y in points]
    rows += [
        {"mark": mark, "x": 100 * share, "y": when_full / share, "label_y": top * (0.96 - 0.09 * number)}
        for number, (mark, share) in enumerate(marks.items())
    ]
    cells = [[f"Owning, {mark}", figure(when_full / share, 3)] for mark, share in marks.items()]
    cells += [[row["offer"], figure(row["useful_gpu_hour"], 3)] for row in offers]
    spec = _spec(list(curves), top, tco["currency"])
    return charts.svg(_DESCRIPTION, spec, rows) or charts.table(_DESCRIPTION, cells)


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


def _spec(names: list[str], top: float, currency: str) -> charts.Spec:
    def axis(field: str, end: float, title: str) -> charts.Spec:
        scale, labels = (
            {"domain": [0, end], "nice": False},
            {"title": title, "titleColor": charts.MUTED, "tickCount": 5},
        )
        return {"field": field, "type": "quantitative", "scale": scale, "axis": labels}

    def of_marks(mark: charts.Spec, **encoding: charts.Spec) -> charts.Spec:
        return {"transform": [{"filter": "datum.mark"}], "mark": mark, "encoding": {"x": x, **encoding}}

    x, y = axis("x", 100, "Utilisation in %"), axis("y", top, f"{currency} a GPU-hour")
    legend = {"symbolType": "stroke", "symbolSize": 400, "orient": "bottom"}
    lines = {"field": "name", "type": "nominal", "legend": legend}
    colours, dashes = [charts.DARK, charts.WASTE, charts.MUTED, "#9a4a00"], [[1, 0], [7, 3], [2, 3], [9, 3, 2, 3]]
    # A label lies on the side of its line that has more room.
    side = {"align": {"expr": "datum.x > 50 ? 'right' : 'left'"}, "dx": {"expr": "datum.x > 50 ? -6 : 6"}}
    return {
        "height": 220,
        "layer": [
            {
                "transform": [{"filter": "datum.name"}],
                "mark": {"type": "line", "strokeWidth": 2.5},
                "encoding": {
                    "x": x,
                    "y": y,
                    "color": lines | {"scale": {"domain": names, "range": colours}},
                    "strokeDash": lines | {"scale": {"domain": names, "range": dashes}},
                },
            },
            of_marks({"type": "rule", "color": charts.INK}, y=y | {"field": "label_y"}, y2={"datum": 0}),
            of_marks({"type": "circle", "color": charts.INK, "size": 70, "opacity": 1}, y=y),
            of_marks(
                {"type": "text", "fontWeight": "bold", **side}, y=y | {"field": "label_y"}, text={"field": "mark"}
            ),
        ],
    }
