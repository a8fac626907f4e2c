"""Brings the stored months of a FOCUS bill up to date with its files."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, date
from pathlib import Path

import msgspec

from finops.common.days import DAY, days_between, month_of, month_span
from finops.common.errors import listing
from finops.common.progress import counted
from finops.sources.bills.choice import Choice, choose
from finops.sources.bills.layouts import is_oracles
from finops.sources.bills.listing import BillFile, open_files
from finops.sources.bills.members import Delivery, ExportRun, Member, combine
from finops.sources.bills.order import Order, Update, believable, hours_passed
from finops.sources.bills.reader import Reader
from finops.sources.bills.repeats import doubts, refuse_repeats, refuse_sibling_runs
from finops.store.bill_months import BillNotes, Remark
from finops.store.digests import fingerprint


def focus_updates(order: Order) -> list[Update]:
    """Only for the months that change."""
    with open_files(order.workspace, order.bill) as files, Reader(order, files) as reader:
        choice = choose(files, reader.manifest, order.wants)
        if order.bill.deliveries != "add":
            refuse_sibling_runs(file.name for file in choice.loose)
        found = _deliveries(order, choice, reader)
        exports = {name: run for delivery in found.values() for name, run in delivery.runs.items()}
        updates = []
        for month in counted(sorted(filter(order.wants, {*found, *order.held})), "months of a bill"):
            # A folder with nothing in it is more often a lost mount than a bill that was withdrawn.
            if files or month not in order.replaced:
                unlisted = [reader.stored_name(file) for file in choice.unlisted.get(month, [])]
                updates.append(_update(order, month, found.get(month, Delivery({}, {})), exports, unlisted, reader))
        return [update for update in updates if update]


def _asked(order: Order) -> str:
    return fingerprint(order.tag_keys, order.has_resources)[:12]


def _deliveries(order: Order, choice: Choice, reader: Reader) -> dict[date, Delivery]:
    found: dict[date, Delivery] = defaultdict(lambda: Delivery({}, {}))
    summaries = reader.summaries([*(file for run in choice.runs for file in run.files), *choice.loose])

    def add(file: BillFile, export: str | None = None, run: ExportRun | None = None) -> None:
        summary = summaries[file.name]
        adds = order.bill.deliveries == "add" or summary.has_oracles_columns or is_oracles(file.name)
        for month, content in summary.months.items():
            found[month].members[reader.stored_name(file)] = Member(
                stamp=file.stamp,
                reading=order.reading,
                asked=_asked(order),
                delivered=run.time if run else file.modified,
                export=export,
                is_additive=adds and not export,
                has_effective_cost=summary.has_effective_cost,
                content=content,
            )
            if export and run:
                found[month].runs[export] = run

    for run in choice.runs:
        rows = {file.name: sum(one.records for one in summaries[file.name].months.values()) for file in run.files}
        run.check_rows(rows)
        export, noted = fingerprint(run.manifest.export)[:16], ExportRun(run.manifest.time, run.manifest.month)
        if noted.month:
            found[noted.month].runs[export] = noted
        for file in run.files:
            add(file, export, noted)
    for file in choice.loose:
        add(file)
    return dict(found)


def _update(
    order: Order, month: date, found: Delivery, exports: dict[str, ExportRun], unlisted: list[str], reader: Reader
) -> Update | None:
    held = order.delivery(month, Delivery) or Delivery({}, {})
    delivery, gone = combine(found, held, exports)
    if not (delivery.members or delivery.runs):
        return Update(month) if month in order.replaced or held.runs else None
    if order.bill.deliveries != "add":
        refuse_repeats(month, delivery.members)
    remarks = [*_remarks(order, delivery, gone, unlisted), *doubts(delivery.members)]
    notes = BillNotes(_hours(month, delivery), order.tag_keys, order.has_resources, remarks)
    if gone and len(gone) == len(delivery.members):
        before = order.held[month].notes
        notes = msgspec.structs.replace(notes, tag_keys=before.tag_keys, has_resources=before.has_resources)
    if delivery == held and notes == order.held[month].notes:
        return None
    kept = [
        name
        for name, one in delivery.members.items()
        if (old := held.members.get(name)) and (old.stamp, old.reading) == (one.stamp, one.reading)
    ]
    rows: list[Path] = reader.rows(sorted(delivery.members.keys() - set(kept)))
    return Update(month, notes, delivery, rows, kept_files=kept)


def _hours(month: date, delivery: Delivery) -> dict[date, float]:
    contents = [one.content for one in delivery.members.values()]
    used = {day for one in contents for day in one.used_days}
    days = used or {day for one in contents for day in one.spanned_days}
    times = [*(one.delivered for one in delivery.members.values()), *(run.time for run in delivery.runs.values())]
    delivered = believable(max(times), used)
    # Vendors are up to a day late, so a delivery that soon after its last use says nothing of the time between.
    ends = [one.used_until.replace(tzinfo=UTC) for one in contents if one.used_until]
    if ends and delivered == max(times) and delivered - DAY < max(ends):
        delivered = min(delivered, max(ends))
    # A run without rows says that nothing was charged.
    return hours_passed(days or days_between(*month_span(month_of(month))), delivered)


def _remarks(order: Order, delivery: Delivery, gone: list[str], unlisted: list[str]) -> Iterator[Remark]:
    members = delivery.members
    lacking = [name for name, one in members.items() if not one.has_effective_cost]
    if lacking and order.bill.cost == "effective":
        yield Remark(
            "bill_without_effective_cost",
            f"The billed cost is charged for files without EffectiveCost: {listing(lacking, most=3)}. "
            "Export that column, or set `cost: billed`.",
        )
    if missed := [name for name in gone if not members[name].is_additive]:
        yield Remark(
            "bill_files_gone",
            f"Stored files are gone, or older ones have taken their place, and their rows are kept: "
            f"{listing(missed, most=3)}. Bring them back, or run with --replace-inputs to take what is there now.",
        )
    if unread := [name for name in gone if members[name].is_additive and members[name].asked != _asked(order)]:
        yield Remark(
            "bill_files_gone",
            f"The rules name other tags or resources than were stored from files that are gone: "
            f"{listing(unread, most=3)}. Their rows count as they are. Bring the files back to have them read again.",
        )
    if delivery.lost_accounts:
        yield Remark(
            "bill_files_gone",
            f"The files of {listing(delivery.lost_accounts, most=3)} were gone when others were delivered, and their "
            "rows no longer count. Bring them back, or run with --replace-inputs if that is right.",
        )
    if unlisted:
        yield Remark(
            "bill_files_unlisted",
            f"Files that no manifest lists were left out: {listing(unlisted, most=3)}. "
            "If they are a newer delivery, copy its manifest too. Else remove them.",
        )
    if rows := sum(one.content.unreadable_tags for one in members.values()):
        names = [name for name, one in members.items() if one.content.unreadable_tags]
        yield Remark(
            "bill_tags_unreadable",
            f"The tags of {rows} rows are no JSON object, and those rows count without them: "
            f"{listing(names, most=3)}. Export the bill again.",
        )
