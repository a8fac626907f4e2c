"""Averages a meter's query over each hour of a day."""

from collections import defaultdict
from datetime import date, timedelta
from http import HTTPStatus

import msgspec

from finops.common.days import HOUR, finished_hours
from finops.common.errors import SourceError, listing
from finops.config.meters import Meter
from finops.config.workspace import Workspace
from finops.engine.database import Rows
from finops.sources.http import RequestError
from finops.sources.meters.table import MOST
from finops.sources.prometheus.answer import labels_of
from finops.sources.prometheus.api import open_api

_STEP = timedelta(minutes=1)
_LINGERING_STEPS = 5
"""Prometheus goes on showing a series for five minutes after its last sample."""
_decode_samples = msgspec.json.Decoder(list[tuple[float, str]]).decode


def hourly_readings(workspace: Workspace, meter: Meter, day: date, place: str) -> Rows:
    """A name without a value has nothing in a minute in which another has one. A minute without any is not known."""
    hours = finished_hours(day)
    if not hours:
        return []
    sums: dict[tuple[int, str], float] = defaultdict(float)
    seen: dict[int, set[int]] = defaultdict(set)
    for name, time, value in _points(workspace, meter, day, place):
        hour, minute = divmod(round((time - hours[0].timestamp()) / 60), 60)
        seen[hour].add(minute)
        sums[hour, name] += value
    lingering = {hour for hour in seen if max(seen[hour]) <= _LINGERING_STEPS and 59 in seen.get(hour - 1, ())}
    return [
        {"hour": hours[hour], "name": name, "quantity": total / len(seen[hour]), "minutes": len(seen[hour])}
        for (hour, name), total in sums.items()
        if 0 <= hour < len(hours) and hour not in lingering
    ]


def _points(workspace: Workspace, meter: Meter, day: date, place: str) -> list[tuple[str, float, float]]:
    source, hours, label = workspace.settings.prometheus_of(meter), finished_hours(day), meter.fields.team
    assert meter.promql
    try:
        with open_api(workspace, source, place) as api:
            answer = api.evaluated(meter.promql, hours[0] - _STEP, hours[-1] + HOUR - _STEP, _STEP)
    except RequestError as refusal:
        if refusal.status not in (HTTPStatus.BAD_REQUEST, HTTPStatus.UNPROCESSABLE_ENTITY):
            raise
        cure = f"Mend its `promql`, which must give one value for each {label}."
        raise SourceError(f"{place}: {source.url} refused the query ({refusal.body}). {cure}") from None
    series = [(labels_of(labels, place), _decode_samples(samples)) for labels, samples in answer]
    keys = sorted({key for labels, _ in series for key in labels} - {"__name__"})
    if keys and label not in keys:
        raise SourceError(
            f"{place}: no series of the query has the label {label}. Their labels are: {listing(keys)}. "
            f"Write it as sum by ({label}) (…), or name the team's label as fields.team."
        )
    points = [(labels.get(label, ""), time, float(value)) for labels, samples in series for time, value in samples]
    if len({point[:2] for point in points}) < len(points):
        raise SourceError(
            f"{place}: the query gives several series for one {label} on {day}. Write it as sum by ({label}) (…) if "
            f"they add up, or as max by ({label}) (…) if they are copies from several exporters."
        )
    for *_, value in points:
        if not 0 <= value <= MOST:
            raise SourceError(
                f"{place}: the query gives {value:g} on {day}, and a quantity must lie between 0 and {MOST:.0e}. "
                "Mend the query, or leave such values out with `(…) >= 0 < Inf`."
            )
    return points
