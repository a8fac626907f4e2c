"""A probe sends instant queries to a Prometheus that no workspace names yet."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import msgspec
from pydantic import ValidationError

from finops.common.errors import ConfigError, FinopsError
from finops.config.settings import Settings
from finops.config.sources import Cluster, Prometheus
from finops.config.workspace import Workspace
from finops.config.yaml_file import first_fault
from finops.sources.prometheus.answer import Response
from finops.sources.prometheus.api import FLAVOUR_PARAMS, Api, open_api

Labels = dict[str, str]
STEP = timedelta(minutes=5)
"""By default, a server looks this far back for a series' sample."""

_FLAGS = {
    "url": "--prometheus",
    "api_key_env": "--api-key-env",
    "headers_env": "--header-env",
    "ca_file": "--ca-file",
    "timeout_seconds": "--timeout",
    "flavour": "--flavour",
    "tenant": "--tenant",
    "selector": "--selector",
}


class _Series(msgspec.Struct):
    metric: Labels
    value: tuple[float, str] | None = None
    values: list[tuple[float, str]] = []


def exported(labels: Labels, name: str) -> str:
    """Prometheus renames a label that clashes with one of the scraped pod's own."""
    return labels.get(f"exported_{name}") or labels.get(name, "")


class Probe:
    def __init__(self, api: Api) -> None:
        self._api, self.source, self.place = api, api.source, api.place

    def select(self, metric: str, **patterns: str) -> str:
        """Returns a selector for this cluster's series whose name and labels match."""
        return self._api.selector({"__name__": metric} | patterns)

    def values(self, query: str, at: datetime) -> list[tuple[Labels, float]]:
        return [(one.metric, float(one.value[1])) for one in self._ask(query, at) if one.value]

    def labels(self, query: str, at: datetime) -> list[Labels]:
        return [one.metric for one in self._ask(query, at)]

    def moments(self, series: str, end: datetime, span: timedelta) -> list[datetime]:
        """Returns the steps at which any of the series had a sample."""
        query = f"count({series})[{span.total_seconds():.0f}s:{STEP.total_seconds():.0f}s]"
        return sorted({datetime.fromtimestamp(at, UTC) for one in self._ask(query, end) for at, _ in one.values})

    def _ask(self, query: str, at: datetime) -> list[_Series]:
        params: dict[str, str | int] = {"query": query, "time": int(at.timestamp())}
        params |= FLAVOUR_PARAMS[self.source.flavour]
        answer = self._api.server.get("/api/v1/query", params, msgspec.json.Decoder(Response[_Series]).decode)
        return answer.whole_data(self.place, "Look at its log, and try again").result or []


def _with_flags(message: str) -> str:
    """There are no settings yet, so a cure names the flags that stand for them."""
    message = re.sub(r"`(flavour|tenant):? ?(\w*)`", lambda found: f"--{found[1]} {found[2]}".strip(), message)
    message = message.replace(", headers_env or params", " or headers_env")
    return re.sub(r"\b(api_key_env|headers_env|ca_file|timeout_seconds)\b", lambda key: _FLAGS[key[0]], message)


def _validated(settings: dict[str, Any]) -> Prometheus:
    try:
        return Prometheus.model_validate(settings | {"retries": 1})
    except ValidationError as invalid:
        fault = first_fault(invalid)
        problem = _with_flags(str(fault).replace(":9003", ":9090"))
        raise ConfigError(f"{_FLAGS[str(fault.steps[0])]}: {problem}.") from None


@contextmanager
def open_probe(settings: dict[str, Any]) -> Iterator[Probe]:
    """`settings` are those of a cluster's `prometheus`."""
    source = _validated(settings)
    workspace = Workspace(Path.cwd(), Settings(organisation="-", clusters=[Cluster(name="new", prometheus=source)]))
    try:
        with open_api(workspace, source, "Prometheus") as api:
            yield Probe(api)
    except FinopsError as failure:
        failure.args = (_with_flags(str(failure)),)
        raise
