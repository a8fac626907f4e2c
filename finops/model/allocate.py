"""Turns a day's stored inputs into its facts: who held what, at what price, and who sent which tokens."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date

import duckdb

from finops import __version__
from finops.config.price_book import PriceBook
from finops.config.workspace import Workspace
from finops.days import month_of, today
from finops.engine import Engine, Rows, model_version, quote_text, scan
from finops.errors import ConfigError, FinopsError, listing
from finops.model.adjustment_inputs import adjustment_inputs
from finops.model.books import Books
from finops.model.price_inputs import check_capital, price_inputs
from finops.model.rule_inputs import rule_inputs
from finops.store.data_folder import DataFolder
from finops.store.inputs import SCHEMAS, Partition, Stored
from finops.store.snapshots import Tables, draft_snapshot, fingerprint

FACTS = (
    "book_cost",
    "node_price",
    "book_value",
    "adjustment",
    "holding",
    "spare_capacity",
    "gpu_activity",
    "quota_usage",
    "idle_spell",
    "workload_peak",
    "model_hour",
    "token_use",
    "gateway_requests",
    "gateway_day",
    "deployments",
    "model_term",
    "pool_term",
    "day_policy",
    "coverage",
    "day_finding",
)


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

    def fingerprint(self) -> str:
        revisions = [(one.dataset, one.source, found.notes.get("revision")) for one, found in self.stored.items()]
        return fingerprint(__version__, model_version(), self.tables, revisions)

    @contextmanager
    def loaded(self, data: DataFolder) -> Iterator[Engine]:
        with data.engine() as engine:
            try:
                self.provide(engine)
                yield engine
            except duckdb.Error:
                for partition in self.stored:
                    partition.check()
                raise

    def provide(self, engine: Engine) -> None:
        engine.provide_rows(self.tables)
        for dataset in SCHEMAS:
            self._provide(engine, dataset)

    def _provide(self, engine: Engine, dataset: str) -> None:
        owner = "gateway" if dataset == "request" else "cluster"
        engine.provide_arrow(f"no_{dataset}", SCHEMAS[dataset].empty_table())
        parts = [
            f"select {quote_text(partition.source)} as {owner}, * from {scan([partition.path])}"
            for partition in self.stored
            if partition.dataset == dataset
        ]
        engine.provide_view(
            f"stored_{dataset}", " union all ".join(parts) or f"select '' as {owner}, * from no_{dataset}"
        )


def allocate_day(books: Books, day: date, *, allow_gaps: bool = False, verify: bool = False) -> Tables:
    """Does nothing if the stored facts were made from the same inputs, price book and settings."""
    workspace, data = books.terms(month_of(day)), books.data
    inputs = DayInputs.gather(workspace, data, day)
    made_from = inputs.fingerprint()
    if current := books.current("facts", day, made_from, verify=verify):
        return current
    # A gap that was accepted once stays accepted, or the look-back would fail on it for nights to come.
    earlier = data.snapshot("facts", day).manifest()
    accepted = earlier.notes["accepted_gaps"] if earlier else []
    with inputs.loaded(data) as engine:
        _refuse_unknown_nodes(engine, workspace.price_book, day)
        check_prices(engine, workspace.price_book, day)
        blind = [row["cluster"] for row in engine.read("blind_cluster")]
        if blind and day > today() and not any(found.rows for found in inputs.stored.values()):
            raise ConfigError(f"{day} has not begun, and cluster {blind[0]} has no data for it. Choose earlier days.")
        refused = [cluster for cluster in blind if cluster not in accepted]
        if refused and not (allow_gaps or books.accepts_gaps(day)):
            raise _no_good_hour(workspace, refused[0], day)
        engine.build(*FACTS)
        notes = {"accepted_gaps": blind, "cost": engine.value("select cost::double from book_cost")}
        draft, manifest = draft_snapshot(
            engine, {name: f"from {name} order by all" for name in FACTS}, made_from, notes
        )
        with data.lock():
            return books.target("facts", day).commit(draft, manifest)


def _refuse_unknown_nodes(engine: Engine, book: PriceBook, day: date) -> None:
    if unknown := [f"{row['node']} (cluster {row['cluster']})" for row in engine.read("unknown_node")]:
        raise FinopsError(
            f"{day}: workloads ran on {listing(unknown)}, which {book.register_path} does not have in service "
            "that day. Add or mend the row (`finops doctor` drafts it), or list the node under ignore_nodes. "
            "The inputs are stored, so you can then run again with --offline."
        )


def check_prices(engine: Engine, book: PriceBook, day: date) -> None:
    check_capital(engine, book)
    for model in engine.read("unconverted_model"):
        book.rate(model["currency"], day, f"the external model {model['model']}")


def _no_good_hour(workspace: Workspace, name: str, day: date) -> FinopsError:
    source = next(cluster.opencost for cluster in workspace.settings.clusters if cluster.name == name)
    where = source.url or f"the files {', '.join(source.files)}"
    return FinopsError(
        f"{day}: no hour of cluster {name} has any container, from {where} or stored earlier. Check that OpenCost "
        "still has the day, or add --allow-gaps to book it to __unobserved__."
    )
