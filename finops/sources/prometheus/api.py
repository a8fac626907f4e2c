"""Asks the query API, for narrower windows if the server finds one too much."""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial

from finops.common.days import HOUR
from finops.config.sources import Cluster, Prometheus
from finops.config.workspace import Workspace
from finops.sources.http import RequestError, Server
from finops.sources.prometheus.answer import Series, read_body

NARROWEST = timedelta(minutes=5)
FLAVOUR_PARAMS = {
    "prometheus": {},
    "victoriametrics": {"deny_partial_response": "1", "nocache": "1"},
    "thanos": {"partial_response": "false", "dedup": "true", "max_source_resolution": "0s"},
    "mimir": {},
}
_TENANT_HEADERS = {"thanos": "THANOS-TENANT", "mimir": "X-Scope-OrgID"}

Patterns = Mapping[str, str]
"""Each label has a regular expression that its whole value must match."""
_Answers = Iterator[tuple[list[Series], datetime, datetime]]
"""Each answer comes with the window that was asked for, and must be cut to it."""


def place_of(cluster: Cluster) -> str:
    return f"Prometheus of cluster {cluster.name}"


@dataclass(frozen=True)
class Api:
    server: Server
    source: Prometheus

    @property
    def place(self) -> str:
        return f"{self.server.place}: {self.source.url}"

    def raw(self, patterns: Patterns, start: datetime, end: datetime) -> _Answers:
        def ask(start: datetime, end: datetime) -> list[Series]:
            # Servers differ on whether a range includes its left end, so ask for a second more.
            query = f"{self.selector(patterns)}[{int((end - start).total_seconds()) + 1}s]"
            return self._get("query", {"query": query, "time": int(end.timestamp())})

        return _narrowing(ask, start, end, NARROWEST, timedelta(seconds=1))

    def hourly(
        self, function: str, patterns: Patterns, start: datetime, end: datetime, *, with_zeros: bool
    ) -> Iterator[list[Series]]:
        """Yields the function of each hour's samples, dated at the hour's last millisecond or its end."""

        def ask(start: datetime, end: datetime) -> list[Series]:
            query = f"{function}({self.selector(patterns)}[1h])" + ("" if with_zeros else " > 0")
            first, last = (f"{(hour + HOUR).timestamp() - 0.001:.3f}" for hour in (start, end - HOUR))
            return self._get("query_range", {"query": query, "start": first, "end": last, "step": 3600})

        return (series for series, _, _ in _narrowing(ask, start, end, HOUR, HOUR))

    def on_the_hour(self, patterns: Patterns, start: datetime, end: datetime) -> Iterator[list[Series]]:
        """Yields each series' latest value at every full hour from `start` to `end`, both included."""

        def ask(start: datetime, end: datetime) -> list[Series]:
            query, last = f"last_over_time({self.selector(patterns)}[1h])", end - HOUR
            times = {"start": int(start.timestamp()), "end": int(last.timestamp()), "step": 3600}
            return self._get("query_range", {"query": query, **times})

        return (series for series, _, _ in _narrowing(ask, start, end + HOUR, HOUR, HOUR))

    def evaluated(self, query: str, first: datetime, last: datetime, step: timedelta) -> list[Series]:
        """Returns a user's query at each step, both ends included."""
        times = {"start": first.timestamp(), "end": last.timestamp(), "step": step.total_seconds()}
        return self._get("query_range", {"query": query, **{key: int(value) for key, value in times.items()}})

    def selector(self, patterns: Patterns) -> str:
        matchers = [f"{label}=~{json.dumps(pattern)}" for label, pattern in patterns.items()]
        matchers += [f"{label}={json.dumps(value)}" for label, value in self.source.selector.items()]
        return "{" + ",".join(matchers) + "}"

    def _get(self, path: str, params: dict[str, str | int]) -> list[Series]:
        params = {**params, **FLAVOUR_PARAMS[self.source.flavour]}
        return self.server.get(f"/api/v1/{path}", params, partial(read_body, place=self.place))


@contextmanager
def open_api(workspace: Workspace, source: Prometheus, place: str) -> Iterator[Api]:
    headers = {_TENANT_HEADERS[source.flavour]: source.tenant} if source.tenant else {}
    advice = "Mimir also needs `tenant`." if source.flavour == "mimir" and not source.tenant else ""
    with Server(workspace, source, place, quotes_errors=True, headers=headers, key_advice=advice) as server:
        yield Api(server, source)


def _narrowing(
    ask: Callable[[datetime, datetime], list[Series]], start: datetime, end: datetime, least: timedelta, step: timedelta
) -> _Answers:
    """Halves a window that is too much for the server."""
    try:
        series = ask(start, end)
    except RequestError as refusal:
        # Mimir answers 413 for a result above its message limit, and 422 for its other limits.
        is_too_much = refusal.status in (413, 422) or (refusal.status == 503 and "timeout" in refusal.body)
        if not is_too_much or end - start <= least:
            raise
        middle = start + (end - start) // step // 2 * step
        yield from _narrowing(ask, start, middle, least, step)
        yield from _narrowing(ask, middle, end, least, step)
    else:
        yield series, start, end
