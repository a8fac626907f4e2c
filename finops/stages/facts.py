"""The facts stage turns a day's usage into who held what at which price, and who sent which tokens."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from functools import partial
from typing import Any

from finops.common.days import today
from finops.common.errors import ConfigError, FinopsError, listing
from finops.config.workspace import Workspace
from finops.engine.catalog import STAGES
from finops.engine.database import Engine, Rows
from finops.engine.day_range import DayRange
from finops.sources.kinds import holdings_feeds
from finops.stages.build import files_with_rows, reading
from finops.stages.build_days import DayRecipe, Folders, build_days, loaded, write_outputs
from finops.stages.inputs.account_inputs import account_inputs
from finops.stages.inputs.adjustment_inputs import adjustment_inputs
from finops.stages.inputs.bill_inputs import day_bill_inputs
from finops.stages.inputs.gateway_inputs import gateway_inputs
from finops.stages.inputs.price_inputs import check_capital, price_inputs
from finops.stages.inputs.rule_inputs import rule_inputs
from finops.stages.inputs.usage_inputs import usage_inputs
from finops.stages.stored_day import StoredDay, provide_bills, provide_inputs
from finops.store.data_folder import DataFolder
from finops.store.snapshots import Notes, Tables


@dataclass(frozen=True)
class MeasuredDay:
    """A measured day has been through the usage stage, and can be priced."""

    stored: StoredDay
    usage: Tables
    recipe: DayRecipe

    @classmethod
    def of(cls, stored: StoredDay, usage: Tables, kept_classes: Rows) -> "MeasuredDay":
        """`kept_classes` are the node classes that a closed month keeps. A price book that lacks the day is refused."""
        rows = _rows(stored, kept_classes, stored.finished_hours)
        return cls(stored, usage, DayRecipe(rows, (usage.content, stored.bill_content)))


def build_facts(data: DataFolder, measured: Mapping[date, MeasuredDay]) -> dict[date, Tables]:
    def work(days: DayRange, folders: Folders) -> dict[date, Notes]:
        _provide(days, [measured[day] for day in days.days])
        for day in days.days:
            refuse_missing_prices(partial(days.read, day=day), measured[day].stored)
        write_outputs(days, "facts", folders, is_sorted=True)
        return {day: {"cost": float(days.read("price_book_cost", day)[0]["cost"])} for day in days.days}

    return build_days(data, "facts", {day: one.recipe for day, one in measured.items()}, work)


def read_facts(data: DataFolder, measured: Mapping[date, MeasuredDay], name: str) -> Rows:
    """Works out one relation, also for days that cannot be priced, and keeps nothing."""
    with loaded(data, {day: one.recipe.rows for day, one in measured.items()}) as days:
        _provide(days, list(measured.values()))
        return [row for day in measured for row in days.read(name, day)]


def _provide(days: DayRange, measured: list[MeasuredDay]) -> None:
    for name in STAGES["usage"].outputs:
        paths = files_with_rows({one.stored.day: one.usage for one in measured}, name)
        with reading(paths.values()):
            days.provide_files(name, paths)
    provide_bills(days, [one.stored for one in measured])


@contextmanager
def open_day(data: DataFolder, stored: StoredDay, finished_hours: int | None = None) -> Iterator[Engine]:
    """Opens a day on which any relation of the two daily stages is built on demand, and nothing is kept."""
    with loaded(data, {stored.day: rows_of_both_stages(stored, finished_hours)}) as days:
        provide_inputs(days, [stored])
        provide_bills(days, [stored])
        yield days.engine


def rows_of_both_stages(stored: StoredDay, finished_hours: int | None = None) -> dict[str, Rows]:
    hours = finished_hours or stored.finished_hours
    return usage_inputs(stored.workspace, stored.day, hours) | _rows(stored, [], hours)


def _rows(stored: StoredDay, kept_classes: Rows, finished_hours: int) -> dict[str, Rows]:
    workspace, day = stored.workspace, stored.day
    rows = price_inputs(workspace.price_book, day) | rule_inputs(workspace, day, finished_hours)
    rows |= account_inputs(stored, rows["selector_condition"])
    rows["kept_class"] = kept_classes
    return rows | adjustment_inputs(workspace, day) | gateway_inputs(stored) | day_bill_inputs(workspace, stored)


def refuse_missing_prices(read: Callable[[str], Rows], stored: StoredDay) -> None:
    """Refuses a price book that lacks what the day needs. `read` gives the day's rows of a relation."""
    book, day = stored.workspace.price_book, stored.day
    check_capital(read("excess_residual"), book)
    _refuse_unfit_readings(read, stored)
    if book.rented_on(day):
        for name in sorted({row["node_class"] for row in read("rented_time")}):
            book.rent(name, day)
    for model in read("unconverted_model"):
        book.rate(model["currency"], day, f"the external model {model['model']}")


def _refuse_unfit_readings(read: Callable[[str], Rows], stored: StoredDay) -> None:
    """Teams would otherwise be refunded what they did have, or be charged for it in another unit."""
    book, day = stored.workspace.price_book, stored.day
    metered = [one.source for one, held in stored.found.items() if one.dataset == "reading" and held.rows]
    for name in (name for name in metered if name not in book.hardware.services):
        raise ConfigError(
            f"{book.hardware_path}: `services` lacks {name}, which was charged for {day} in a closed month. Put it "
            "back under that name, and end it with `retired`. A new name needs a new service from that day on."
        )
    for row in read("unfit_reading") if metered else []:
        if row["other_unit"]:
            raise ConfigError(
                f"{book.hardware_path}: services.{row['service']}.unit has changed, and the readings of {day} are "
                f"stored in {row['other_unit']}. Set it back, and for another unit retire the service and add a new "
                "one. If only the unit's name was wrong, run all its days again with --replace-inputs."
            )
        raise ConfigError(book.above_capacity(row["service"], day, row["total"], "The stored readings"))


def gaps_of(usage: Tables) -> list[str]:
    """Returns the clusters that have no holdings at all that day."""
    return sorted({row["cluster"] for row in usage.notes["blind_cluster"]})


def refuse_unknown_nodes(workspace: Workspace, day: date, nodes: Rows, ending: str = "") -> None:
    if unknown := [f"{row['node']} (cluster {row['cluster']})" for row in nodes]:
        raise FinopsError(
            f"{day}: workloads ran on {listing(unknown)}, which {workspace.price_book.register_path} does not have in "
            "service that day. Add or mend the row (`finops doctor` drafts it), or list the node under ignore_nodes. "
            "If it is rented by the hour, match it under `rented` in hardware.yaml, by name if it has no labels."
            + ending
        )


def refuse_unpriceable(stored: StoredDay, usage: Tables, accepted: Collection[str]) -> None:
    """`accepted` has the clusters whose gap is to be booked as unobserved."""
    workspace, day = stored.workspace, stored.day
    ending = " The inputs are stored, so you can then run again with --offline."
    refuse_unknown_nodes(workspace, day, usage.notes["unknown_node"], ending)
    blind = gaps_of(usage)
    if blind and day > today() and not any(found.rows for found in stored.found.values()):
        raise ConfigError(f"{day} has not begun, and cluster {blind[0]} has no data for it. Choose earlier days.")
    for row in (row for row in usage.notes["blind_cluster"] if row["cluster"] not in accepted):
        raise FinopsError(refusal_of_gap(workspace, day, row))


def refusal_of_gap(workspace: Workspace, day: date, blind: dict[str, Any]) -> str:
    """Returns the message for a row of `blind_cluster`."""
    cluster, feeds = blind["cluster"], holdings_feeds(workspace.settings, blind["cluster"], day)
    feed = next((one for one in feeds if one.kind.name == blind["source"]), feeds[0])
    if blind["lacks"]:
        return (
            f"{day}: cluster {cluster} has no {', no '.join(blind['lacks'])}, from {feed.source.place} or stored "
            "earlier, so nothing shows what pods held. Check that kube-state-metrics exports it and that it is "
            "scraped and kept, or add --allow-gaps to book the day to __unobserved__."
        )
    return (
        f"{day}: no hour of cluster {cluster} has {feed.kind.expected_data}, from {feed.source.place} or stored "
        f"earlier. Check that {feed.kind.title} still has the day, or add --allow-gaps to book it to __unobserved__."
    )
