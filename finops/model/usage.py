"""The part of a day's work that needs no price and no team rule, and is most of it.

It boils millions of samples and requests down to what each pod held and each caller sent. That is kept, so that a new
tariff or rule prices a day again without reading its inputs.
"""

from datetime import date

from finops.engine import Engine, Rows, scan
from finops.model.books import Books
from finops.model.day_inputs import DayInputs
from finops.store.snapshots import draft_snapshot

USAGE = (
    "unknown_node",
    "blind_cluster",
    "cluster_coverage",
    "resource_hour",
    "pod_identity",
    "pod_holding",
    "pod_gpu_hour",
    "pod_gauge",
    "pod_peak",
    "pod_spell",
    "node_energy",
    "queue_quota",
    "request_group",
    "engine_tokens",
    "allocation_doubt",
    "gpu_doubt",
)
_READ = {
    "run_day": ("day", "idle_below", "idle_minutes", "has_tag_rules"),
    "cluster_source": ("cluster", "is_read", "has_prometheus", "node_label", "ignore_nodes"),
    "book_node": (
        *("node_id", "cluster", "node", "is_in_service", "gpus", "gpu_model", "cpu_cores", "ram_gib"),
        *("storage_gib", "storage_classes", "replicas", "mig_profile"),
    ),
}


def usage_inputs(tables: dict[str, Rows]) -> dict[str, Rows]:
    """All that the relations in USAGE may read of the settings and the price book."""
    engines = {row["selector_id"] for row in tables["selector"] if row["purpose"] == "engine"}
    return {
        name: [{key: row.get(key) for key in columns} for row in tables[name]] for name, columns in _READ.items()
    } | {name: [row for row in tables[name] if row["selector_id"] in engines] for name in ("selector", "selector_term")}


def provide_usage(engine: Engine, books: Books, inputs: DayInputs, day: date) -> None:
    made_from = inputs.fingerprint(usage_inputs(inputs.tables))
    # Under the lock, as another run may be replacing them.
    with books.data.lock():
        if kept := books.current("usage", day, made_from, verify=True):
            for name in USAGE:
                engine.provide_table(name, f"from {scan([kept.path(name)])}")
            return
    inputs.provide_stored(engine)
    engine.build_in_pairs(*USAGE)
    draft, manifest = draft_snapshot(engine, {name: f"from {name}" for name in USAGE}, made_from, {})
    with books.data.lock():
        books.target("usage", day).commit(draft, manifest)
