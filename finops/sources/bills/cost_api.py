"""Brings the stored months of a cost API's bill up to date. For each day, the newest reply counts."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, datetime
from operator import attrgetter
from pathlib import Path

import msgspec
import pyarrow as pa

from finops.common.days import DAY, day_ranges
from finops.common.errors import listing
from finops.engine.database import Rows
from finops.sources.bills.cells import COLUMNS
from finops.sources.bills.cost_pages import VENDORS
from finops.sources.bills.cost_replies import Answer, fetched_answers, saved_answers
from finops.sources.bills.listing import open_files, stored_names
from finops.sources.bills.order import Order, Update, hours_passed
from finops.sources.bills.summing import provide_cells, write_rows
from finops.store.atomic import read_notes, write_atomically
from finops.store.bill_months import BillNotes, Remark
from finops.store.digests import fingerprint


class _Delivery(msgspec.Struct):
    times: dict[date, datetime]
    """Of the reply that each stored day is from."""
    source: str = ""
    """Stands for the saved files, and how they were read."""


def cost_api_updates(order: Order) -> list[Update]:
    if order.bill.url:
        before = {(month - DAY).replace(day=1) for month in order.run_months}
        months = sorted(filter(order.wants, order.run_months | before))
        return _updates(order, list(fetched_answers(order, months)), months, "")
    with open_files(order.workspace, order.bill) as files:
        source = fingerprint(order.reading, [(file.name, file.stamp) for file in files])[:16]
        cache = order.data.cache(f"bill-replies-{order.bill.name}")
        known = read_notes(cache, list[date]).get(source)
        if known is not None and all(_is_from(order, month, source) for month in _wanted(order, known)):
            return []
        names = stored_names(order.data, files)
        answers = [replace(one, name=names[one.name]) for one in saved_answers(order, files)]
    months = sorted({one.day.replace(day=1) for one in answers})
    write_atomically(cache, msgspec.json.encode({source: months}))
    # A folder with nothing in it is more often a lost mount than a bill that was withdrawn.
    return _updates(
        order, answers, [one for one in _wanted(order, months) if files or one not in order.replaced], source
    )


def _wanted(order: Order, months: list[date]) -> list[date]:
    return sorted(filter(order.wants, {*months, *order.held}))


def _is_from(order: Order, month: date, source: str) -> bool:
    held = order.delivery(month, _Delivery)
    return held is not None and held.source == source


def _updates(order: Order, answers: list[Answer], months: list[date], source: str) -> list[Update]:
    updates = []
    for month in months:
        held = (order.delivery(month, _Delivery) or _Delivery({})).times
        own = sorted((one for one in answers if one.day.replace(day=1) == month), key=attrgetter("time", "last_day"))
        found = {one.day: one for one in own if one.time >= held.get(one.day, one.time)}
        kept = sorted(held.keys() - found)
        if times := dict(sorted((held | {day: one.time for day, one in found.items()}).items())):
            hours = {day: passed for day, time in times.items() for passed in hours_passed([day], time).values()}
            notes = BillNotes(hours, order.tag_keys, order.has_resources, list(_remarks(own, found, kept)))
            updates.append(Update(month, notes, _Delivery(times, source), _rows(order, found), kept_days=kept))
        elif month in order.replaced and month in order.held:
            updates.append(Update(month))
    return updates


def _remarks(answers: list[Answer], found: dict[date, Answer], kept: list[date]) -> Iterator[Remark]:
    if kept:
        yield Remark(
            "bill_files_gone",
            f"The replies for {day_ranges(kept)} are gone, or older ones have taken their place, and their rows are "
            "kept. Bring them back, or run with --replace-inputs to take what is there now.",
        )
    if doubted := [one for one in answers if one.day in found and _may_be_better(one, found[one.day])]:
        names = listing(sorted({one.name for one in doubted}), most=3)
        yield Remark(
            "bill_replies_differ",
            f"The newest file counts for {day_ranges(one.day for one in doubted)}, though replies that were left out "
            f"have other accounts or may be later: {names}. Keep only replies that are for all accounts, and current.",
        )


def _may_be_better(other: Answer, chosen: Answer) -> bool:
    """Copying files changes their times, and a reply can be for one project only."""
    differs = sum(one.amount for one in other.results) != sum(one.amount for one in chosen.results)
    is_no_older = other.last_day > chosen.last_day or (other.last_day, other.time) == (chosen.last_day, chosen.time)
    named = {one.sub_account for one in other.results if one.amount} - {None}
    return (differs and is_no_older) or bool(named - {one.sub_account for one in chosen.results})


def _rows(order: Order, answers: dict[date, Answer]) -> list[Path]:
    """Results are made into the cells of a FOCUS file, and go the same way from there."""
    vendor, cells = VENDORS[order.bill.format].title, defaultdict[str, Rows](list)
    for day, answer in answers.items():
        cells[answer.name] += [
            {
                "period_start": str(day.replace(day=1)),
                "charge_start": str(day),
                "billed": f"{result.amount:.18f}",
                "effective": f"{result.amount:.18f}",
                # Both APIs are documented in dollars.
                "currency": result.currency or order.bill.currency or "USD",
                "provider": vendor,
                "service": f"{vendor} API",
                "service_category": "AI and Machine Learning",
                "category": "Usage",
                "sub_account": result.sub_account,
                "sub_account_name": result.sub_account_name,
                "line_item": result.line_item,
            }
            for result in answer.results
        ]
    paths, schema = [], pa.schema(dict.fromkeys([*COLUMNS, "kept_resource"], pa.string()))
    for name, rows in cells.items():
        with order.data.engine(is_large=False) as engine:
            engine.provide_arrow("results", pa.Table.from_pylist(rows, schema))
            provide_cells(engine, order, name, "from results")
            paths.append(write_rows(engine, order))
    return paths
