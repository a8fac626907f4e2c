"""Everything that a day's facts depend on: stored inputs, the price book and the settings."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date

from finops import __version__
from finops.config.workspace import Workspace
from finops.engine import Engine, Rows, model_version, quote_text, scan
from finops.model.adjustment_inputs import adjustment_inputs
from finops.model.price_inputs import price_inputs
from finops.model.rule_inputs import rule_inputs
from finops.store.data_folder import DataFolder
from finops.store.inputs import SCHEMAS, Partition, Stored
from finops.store.snapshots import fingerprint


def partitions_of(workspace: Workspace, data: DataFolder, day: date) -> list[Partition]:
    settings = workspace.settings
    return [
        data.partition(dataset, cluster.name, day)
        for cluster in settings.clusters
        if cluster.applies_on(day)
        for dataset in ("container", "asset", *(["sample"] if cluster.prometheus else []))
    ] + [data.partition("request", one.name, day) for one in settings.gateways if one.applies_on(day)]


@dataclass(frozen=True)
class DayInputs:
    """Everything that a day's facts depend on."""

    tables: dict[str, Rows]
    stored: dict[Partition, Stored]

    @classmethod
    def gather(cls, workspace: Workspace, data: DataFolder, day: date) -> "DayInputs":
        partitions = partitions_of(workspace, data, day)
        logs = [partition for partition in partitions if partition.dataset == "request"]
        stored = {partition: found for partition in partitions if (found := partition.stored())}
        gateways = [
            {
                "gateway": log.source,
                "is_present": log in stored,
                "malformed_lines": int(notes.get("malformed_lines", 0)),
                "malformed_places": notes.get("malformed_places"),
                "unfound_fields": notes.get("unfound_fields"),
                "hours_seen": int(notes.get("hours_seen", 0)),
            }
            for log in logs
            for notes in [stored[log].notes if log in stored else {}]
        ]
        tables = price_inputs(workspace.price_book, day) | rule_inputs(workspace, day)
        return cls(tables | adjustment_inputs(workspace, day) | {"gateway_source": gateways}, stored)

    def fingerprint(self, tables: dict[str, Rows]) -> str:
        """Of the stored inputs, with those tables."""
        revisions = [(one.dataset, one.source, found.notes.get("revision")) for one, found in self.stored.items()]
        return fingerprint(__version__, model_version(), tables, revisions)

    @contextmanager
    def loaded(self, data: DataFolder) -> Iterator[Engine]:
        with data.engine() as engine:
            engine.provide_rows(self.tables)
            yield engine

    def provide_stored(self, engine: Engine) -> None:
        for partition in self.stored:
            partition.check()
        for dataset in SCHEMAS:
            self._provide(engine, dataset)

    def _provide(self, engine: Engine, dataset: str) -> None:
        owner = "gateway" if dataset == "request" else "cluster"
        parts = [
            f"select {quote_text(partition.source)} as {owner}, * from {scan([partition.path])}"
            for partition in self.stored
            if partition.dataset == dataset
        ]
        if parts:
            engine.provide_view(f"stored_{dataset}", " union all ".join(parts))
        else:
            engine.provide_arrow(f"no_{dataset}", SCHEMAS[dataset].empty_table())
            engine.provide_table(f"stored_{dataset}", f"select '' as {owner}, * from no_{dataset}")
