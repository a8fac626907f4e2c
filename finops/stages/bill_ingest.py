"""Ingests bills, which are stored by month. It decides which months are wanted, and replaces each one whole."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from functools import cache

import msgspec
import pyarrow.parquet as pq

from finops.common.days import month_of, month_span
from finops.common.errors import ConfigError, FinopsError, SourceError, combined
from finops.common.run_options import RunOptions
from finops.config.bills import Bill
from finops.config.settings import Settings
from finops.config.workspace import Workspace
from finops.config.yaml_file import read_yaml
from finops.engine.database import scan
from finops.sources.bills.cost_api import cost_api_updates
from finops.sources.bills.focus import focus_updates
from finops.sources.bills.order import DELIVERY_NOTE, Order, Update
from finops.stages.code import code_digest
from finops.store.atomic import locked
from finops.store.bill_months import DATASET, BillMonth, bill_month, bill_partition
from finops.store.closed import SETTINGS, ClosedMonth
from finops.store.data_folder import DataFolder
from finops.store.datasets import SCHEMAS
from finops.store.digests import fingerprint
from finops.store.inputs import DamagedInputError


def ingest_bills(workspace: Workspace, days: list[date], options: RunOptions) -> Iterator[tuple[date, int]]:
    """Yields the rows stored for each day. A bill that fails does not keep the others from being stored."""
    data, bills = DataFolder(workspace), workspace.settings.bills
    failures: list[FinopsError] = []
    months = {day.replace(day=1) for day in days}
    wanted = [] if options.offline else [*((bill, None) for bill in bills), *_under_former_names(data, bills)]
    for bill, within in wanted:
        try:
            import_bill(workspace, bill, months, options, within)
        except (SourceError, ConfigError) as failure:
            failures.append(failure)

    @cache
    def stored_days(month: date) -> list[date]:
        paths = [one.partition.path for bill in bills if (one := _whole_month(data, bill, month))]
        return [day for path in paths for day in pq.ParquetFile(path).read(["day"])["day"].to_pylist()]

    for day in days:
        yield day, stored_days(day.replace(day=1)).count(day)
    if failures:
        raise combined(failures, SourceError)


def _under_former_names(data: DataFolder, bills: list[Bill]) -> list[tuple[Bill, list[date]]]:
    """Returns each renamed bill as closed months know it, with those months. They must go on getting its deliveries."""
    names = {bill.name for bill in bills}
    former: dict[str, tuple[Bill, list[date]]] = {}
    for month, closed in data.closed_months().items():
        for old in _settings_of(closed).bills if bills and not closed.expired.exists() else []:
            if old.name not in names and any(map(old.has_source_of, bills)):
                former.setdefault(old.name, (old, []))[1].append(month_span(month)[0])
    return list(former.values())


def import_bill(
    workspace: Workspace, bill: Bill, months: set[date], options: RunOptions, within: list[date] | None
) -> None:
    """Updates the run's `months` and all others, or only those `within`. A month is given as its first day."""
    data = DataFolder(workspace)
    # The lock is taken before the stored months are read, so that a slower run cannot put back an older delivery.
    with locked(data.root / "locks" / f"{DATASET}-{bill.name}.lock"), data.engine(is_large=False) as engine:
        closed = data.closed_months()

        @cache
        def wants(month: date) -> bool:
            return month in (within or [month]) and _is_wanted(workspace.settings, data, closed, bill, month, months)

        stored = sorted(bill_partition(data, bill.name, date.min).path.parent.glob("????-??-01.parquet"))
        whole = (_whole_month(data, bill, date.fromisoformat(path.stem)) for path in stored)
        held = {one.partition.day: one for one in whole if one}
        tag_keys, has_resources = _details(workspace.settings, closed, bill, held)
        settings = bill.format, bill.provider, bill.currency, bill.deliveries
        order = Order(
            workspace=workspace,
            data=data,
            engine=engine,
            bill=bill,
            tag_keys=tag_keys,
            has_resources=has_resources,
            reading=fingerprint(code_digest(), settings, tag_keys, has_resources)[:16],
            wants=wants,
            run_months=months,
            replaced=months if options.replace_inputs else set(),
            held={month: one for month, one in held.items() if wants(month)},
        )
        updates = focus_updates(order) if bill.format == "focus" else cost_api_updates(order)
        # Every month is checked before any is replaced.
        for update in updates:
            _check(order, update, options)
        for update in updates:
            _store(order, update)


def _is_wanted(
    settings: Settings, data: DataFolder, closed: dict[str, ClosedMonth], bill: Bill, month: date, run_months: set[date]
) -> bool:
    first, last = month_span(name := month_of(month))
    is_accounted = (settings.start or date.min) <= last and first < (settings.until or date.max)
    if not (is_accounted and bill.applies_in(month)) or name < min(closed, default=name):
        return False
    if name not in closed:
        return True
    # A bill that was added later must not correct every closed month that its folder reaches back to.
    return not closed[name].expired.exists() and (
        month in run_months
        or bill_partition(data, bill.name, month).path.exists()
        or _as_closed(closed[name], bill) is not None
    )


def _as_closed(closed: ClosedMonth, bill: Bill) -> tuple[Settings, Bill] | None:
    settings = _settings_of(closed)
    return next(((settings, one) for one in settings.bills if one.name == bill.name or one.has_source_of(bill)), None)


def _settings_of(closed: ClosedMonth) -> Settings:
    return read_yaml(closed.file(SETTINGS), Settings, is_frozen=True)


def _whole_month(data: DataFolder, bill: Bill, month: date) -> BillMonth | None:
    with suppress(DamagedInputError):
        if found := bill_month(data, bill.name, month):
            found.partition.check()
            return found
    return None


def _details(
    settings: Settings, closed: dict[str, ClosedMonth], bill: Bill, held: dict[date, BillMonth]
) -> tuple[list[str], bool]:
    """Returns the tags to store, and whether to store resources. Closed months keep needing what their rules read."""
    notes = [one.notes for month, one in held.items() if month_of(month) in closed]
    unstored = [one for name, one in closed.items() if month_span(name)[0] not in held and not one.expired.exists()]
    rules = [(settings, bill), *filter(None, (_as_closed(one, bill) for one in unstored))]
    keys = {key for one in notes for key in one.tag_keys}.union(*(one.bill_tag_keys(its) for one, its in rules))
    selectors = [selector for one, its in rules for selector in one.bill_selectors(its)]
    return sorted(keys), any(one.has_resources for one in notes) or any(one.resource for one in selectors)


def _check(order: Order, update: Update, options: RunOptions) -> None:
    """Refuses a month that needs an exchange rate which is missing, or that would be discarded unasked."""
    bill, workspace = order.bill, order.workspace
    if update.rows:
        needs = order.engine.execute(f"select distinct currency, day from {scan([update.rows])} order by all")
        for currency, day in needs.fetchall():
            if workspace.settings.accounts_for(day) and bill.applies_on(day):
                workspace.price_book.rate(currency, day, f"the bill {bill.name}")
    if update.notes is None and update.month in order.replaced and not options.allow_gaps:
        raise SourceError(
            f"bill {bill.name}: there is nothing for {month_of(update.month)} in {bill.place}, so what is "
            "stored was not replaced. Add --allow-gaps to discard it all the same."
        )


def _store(order: Order, update: Update) -> None:
    partition = bill_partition(order.data, order.bill.name, update.month)
    if update.notes is None:
        partition.discard()
        return
    with order.engine.apart() as engine:
        if update.rows:
            engine.provide_view("fetched_bill", f"from {scan([update.rows])}")
        else:
            engine.provide_arrow("fetched_bill", SCHEMAS[DATASET].empty_table())
        engine.provide_rows({"kept_bill_account": update.kept_accounts})
        kept = {DATASET: update.notes, DELIVERY_NOTE: update.delivery}
        notes: dict[str, object] = {name: msgspec.json.encode(note).decode() for name, note in kept.items()}
        partition.merge(engine, replace=update.month in order.replaced, notes=notes)
