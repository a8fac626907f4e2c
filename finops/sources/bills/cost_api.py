"""Brings the stored months of a cost API's bill up to date. For each day and account, the latest reply counts."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import msgspec
import pyarrow as pa

from finops.common.days import DAY, day_ranges
from finops.common.errors import listing
from finops.engine.database import Rows
from finops.sources.bills.cells import COLUMNS
from finops.sources.bills.cost_days import STORED, ChosenDay, choose_answers, moved_accounts
from finops.sources.bills.cost_pages import VENDORS, Result
from finops.sources.bills.cost_replies import Answer, fetched_answers, saved_answers
from finops.sources.bills.listing import open_files
from finops.sources.bills.order import Order, Update, hours_passed
from finops.sources.bills.summing import provide_cells, save_rows
from finops.store.atomic import read_notes, write_atomically
from finops.store.bill_months import BillNotes, Remark
from finops.store.digests import fingerprint
from finops.store.erased.fetches import ErasedNames


class _Delivery(msgspec.Struct):
    times: dict[date, datetime]
    """Each stored day is from a reply of this time."""
    source: str = ""
    """This digest covers the saved files, and how they were read."""
    aside: list[tuple[date, str | None]] = []
    """The rows of these days and accounts are set aside."""
    tied: dict[date, list[str]] = {}


def cost_api_updates(order: Order) -> list[Update]:
    if order.bill.url:
        before = {(month - DAY).replace(day=1) for month in order.run_months}
        # Use that has moved across a month's end shows only if both months are fetched together.
        after = {month for month in order.held if (month - DAY).replace(day=1) in order.run_months}
        months = sorted(filter(order.wants, order.run_months | before | after))
        return _updates(order, list(fetched_answers(order, months)), months, "")
    with open_files(order) as files:
        source = fingerprint(order.reading, [(file.name, file.stamp) for file in files])[:16]
        cache = order.data.cache(f"bill-replies-{order.bill.name}")
        known = read_notes(cache, list[date]).get(source)
        if known is not None and all(_held(order, month).source == source for month in _wanted(order, known)):
            return []
        answers = list(saved_answers(order, files))
    months = sorted({one.day.replace(day=1) for one in answers})
    write_atomically(cache, msgspec.json.encode({source: months}))
    # A folder with nothing in it is more often a lost mount than a bill that was withdrawn.
    months = [month for month in _wanted(order, months) if answers or month not in order.replaced]
    return _updates(order, answers, months, source)


def _wanted(order: Order, months: list[date]) -> list[date]:
    return sorted(filter(order.wants, {*months, *order.held}))


def _held(order: Order, month: date) -> _Delivery:
    return order.delivery(month, _Delivery) or _Delivery({})


def _with_pseudonyms(order: Order, answers: list[Answer]) -> list[Answer]:
    """An account whose name was erased must still meet its stored rows, or both would count."""
    accounts = [*{result.sub_account for one in answers for result in one.results}]
    stored = dict(zip(accounts, ErasedNames.of(order.data.root).without(accounts, list[str | None]), strict=True))
    return [
        replace(one, results=[replace(it, sub_account=stored[it.sub_account]) for it in one.results]) for one in answers
    ]


def _updates(order: Order, answers: list[Answer], months: list[date], source: str) -> list[Update]:
    answers = _with_pseudonyms(order, answers)
    by_day = defaultdict(list)
    for answer in answers:
        by_day[answer.day].append(answer)
    held = {day: one for month in months for day, one in _stored_answers(order, month).items()}
    days = sorted(held.keys() | by_day.keys())
    chosen = {day: choose_answers(by_day[day], held.get(day), is_fetched=bool(order.bill.url)) for day in days}
    moved = moved_accounts([*answers, *held.values()], chosen)
    updates = []
    for month in months:
        if own := {day: one for day, one in chosen.items() if day.replace(day=1) == month}:
            updates.append(_update(order, month, own, moved, source))
        elif month in order.replaced and month in order.held:
            updates.append(Update(month))
    return updates


def _update(
    order: Order, month: date, chosen: dict[date, ChosenDay], moved: dict[tuple[date, str | None], bool], source: str
) -> Update:
    held = _held(order, month)
    fresh, kept, aside = [], [], {}
    for day, one in chosen.items():
        for account, answer in one.source.items():
            if moved.get(key := (day, account)):
                continue
            own = replace(answer, results=[result for result in answer.results if result.sub_account == account])
            is_stored = answer.reply == STORED
            if order.bill.deliveries != "add" and (key in moved or (is_stored and key in held.aside)):
                aside[key] = own
            if not is_stored:
                fresh.append(own)
            if is_stored or key in aside:
                kept.append({"day": day, "sub_account": account, "is_stored": is_stored, "is_aside": key in aside})
    times = {day: one.time for day, one in chosen.items()}
    # Only a later reply settles a tie, since the one that was left out may be gone by accident.
    tied = {day: names for day, names in held.tied.items() if times[day] <= held.times[day]}
    tied |= {day: one.tied for day, one in chosen.items() if one.tied}
    hours = {day: passed for day, time in times.items() for passed in hours_passed([day], time).values()}
    notes = BillNotes(hours, order.tag_keys, order.has_resources, list(_remarks(order, tied, kept, [*aside.values()])))
    return Update(
        month, notes, _Delivery(times, source, list(aside), tied), _rows(order, fresh) if fresh else None, kept
    )


def _stored_answers(order: Order, month: date) -> dict[date, Answer]:
    """Treats each stored day as one more reply, with a result for each account that names its file."""
    if not (delivery := order.delivery(month, _Delivery)):
        return {}
    results, rows = defaultdict(list), order.held[month].partition.query()
    query = f"select day, sub_account, file, currency, sum(billed_cost) from ({rows}) group by all"
    for day, account, file, currency, amount in order.engine.execute(query).fetchall():
        results[day].append(Result(account, None, None, amount, currency, file))
    last_day = max(results, default=date.min)
    return {day: Answer(day, results[day], "", time, last_day, STORED) for day, time in delivery.times.items()}


def _remarks(order: Order, tied: dict[date, list[str]], kept: Rows, aside: list[Answer]) -> Iterator[Remark]:
    if days := [row["day"] for row in kept if not row["is_aside"]]:
        yield Remark("bill_files_gone", f"Rows of {day_ranges(days)} are kept, though no reply has them any more.")
    if aside:
        costs: dict[str, Decimal] = defaultdict(Decimal)
        for result in (result for one in aside for result in one.results):
            costs[_currency(order, result)] += result.amount
        ranges = day_ranges(one.day for one in aside)
        message = f"Rows of {ranges} are left out, as later replies may have them on other days."
        yield Remark("bill_files_alike", message, dict(costs))
    if tied:
        names = listing(sorted({name for own in tied.values() for name in own}), most=3)
        message = f"Replies disagree on {day_ranges(tied)}, and nothing tells which replaces which: {names}."
        yield Remark("bill_files_alike", message)


def _currency(order: Order, result: Result) -> str:
    """Both APIs are documented in dollars."""
    return (result.currency or order.bill.currency or "USD").upper()


def _rows(order: Order, answers: list[Answer]) -> Path:
    """Results are made into the cells of a FOCUS file, and go the same way from there."""
    vendor = VENDORS[order.bill.format].title
    cells = [
        {
            "file": answer.name,
            "period_start": str(answer.day.replace(day=1)),
            "charge_start": str(answer.day),
            "billed": f"{result.amount:.18f}",
            "effective": f"{result.amount:.18f}",
            "currency": _currency(order, result),
            "provider": vendor,
            "service": f"{vendor} API",
            "service_category": "AI and Machine Learning",
            "category": "Usage",
            "sub_account": result.sub_account,
            "sub_account_name": result.sub_account_name,
            "line_item": result.line_item,
        }
        for answer in answers
        for result in answer.results
    ]
    schema = pa.schema(dict.fromkeys([*COLUMNS, "kept_resource", "file"], pa.string()))
    with order.engine.apart() as engine:
        engine.provide_arrow("results", pa.Table.from_pylist(cells, schema))
        provide_cells(engine, order, "from results")
        return save_rows(engine, order, "bill_row")
