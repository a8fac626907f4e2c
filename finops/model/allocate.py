"""Turns a day's stored inputs into its facts: who held what, at what price, and who sent which tokens."""

from datetime import date

from finops.config.price_book import PriceBook
from finops.config.workspace import Workspace
from finops.days import month_of, today
from finops.engine import Engine
from finops.errors import ConfigError, FinopsError, listing
from finops.model.books import Books
from finops.model.day_inputs import DayInputs
from finops.model.price_inputs import check_capital
from finops.model.usage import provide_usage
from finops.store.snapshots import Tables, draft_snapshot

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


def allocate_day(books: Books, day: date, *, allow_gaps: bool = False, verify: bool = False) -> Tables:
    """Does nothing if the stored facts were made from the same inputs, price book and settings."""
    workspace, data = books.terms(month_of(day)), books.data
    inputs = DayInputs.gather(workspace, data, day)
    made_from = inputs.fingerprint(inputs.tables)
    if current := books.current("facts", day, made_from, verify=verify):
        return current
    # A gap that was accepted once stays accepted, or the look-back would fail on it for nights to come.
    earlier = data.snapshot("facts", day).manifest()
    accepted = earlier.notes["accepted_gaps"] if earlier else []
    with inputs.loaded(data) as engine:
        provide_usage(engine, books, inputs, day)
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
