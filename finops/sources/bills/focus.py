"""Brings the stored months of a FOCUS bill up to date with its files."""

from collections import defaultdict
from collections.abc import Container, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from datetime import UTC, date
from decimal import Decimal
from itertools import combinations

import msgspec

from finops.common.days import DAY, day_ranges, days_between, month_of, month_span
from finops.common.errors import SourceError, listing
from finops.common.progress import counted
from finops.sources.bills.counting import Counted, count_rows
from finops.sources.bills.exports import exports_of
from finops.sources.bills.layouts import family, is_oracles, may_be_a_bill, run_time
from finops.sources.bills.listing import BillFile, open_files
from finops.sources.bills.manifests import Choice, choose
from finops.sources.bills.members import Delivery, ExportRun, Member, combine
from finops.sources.bills.moves import NearbyUsage, moved_use
from finops.sources.bills.order import Order, Update, hours_passed, plausible_time
from finops.sources.bills.reader import Reader
from finops.sources.bills.restating import PossibleDuplicate, resolve_overlaps
from finops.sources.bills.summing import Content, Summary
from finops.store.bill_months import BillNotes, Remark
from finops.store.digests import fingerprint
from finops.store.hash_probe import hash_probe


@dataclass
class _Found:
    """This is what the present files say of a month. Files have the names under which they are stored."""

    members: dict[str, Member] = field(default_factory=dict)
    runs: dict[str, ExportRun] = field(default_factory=dict)
    unlisted: list[str] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)


def focus_updates(order: Order) -> list[Update]:
    """Returns an update for each month that changes."""
    with open_files(order) as files, closing(Reader(order, files)) as reader:
        choice = choose(files, order.wants)
        listed = [file for parts in choice.runs.values() for file in parts]
        summaries = reader.summaries([*listed, *choice.without_manifest])
        not_bills = [file for file in choice.without_manifest if summaries[file].refusal]
        unread = [file for file in not_bills if may_be_a_bill(file.name)]
        # With no bill beside it, such a file is the bill in the wrong format.
        for file in [*listed, *(unread if len(not_bills) == len(files) else [])]:
            if refusal := summaries[file].refusal:
                raise SourceError(refusal)
        found = _found(order, choice, summaries)
        contents = {file.stored_name: [*summary.months.values()] for file, summary in summaries.items()}
        months = sorted(filter(order.wants, {*found, *order.held}))
        if months:
            found[months[-1]].unread = [file.stored_name for file in unread]
        updates, nearby = [], NearbyUsage({month: one.members for month, one in found.items()})
        for month in counted(months, "months of a bill"):
            # A folder without a bill in it is more often a lost mount than a bill that was withdrawn.
            if len(files) > len(not_bills) or month not in order.replaced:
                updates.append(_update(order, month, found[month], contents, reader, nearby))
        return [update for update in updates if update]


def _tags_and_resources_digest(order: Order) -> str:
    return fingerprint(order.tag_keys, order.has_resources)[:12]


def _found(order: Order, choice: Choice, summaries: dict[BillFile, Summary]) -> dict[date, _Found]:
    found: dict[date, _Found] = defaultdict(_Found)

    def add(file: BillFile, export: str | None = None, run: ExportRun | None = None) -> None:
        summary = summaries[file]
        adds = order.bill.deliveries == "add" or summary.has_oracles_columns or is_oracles(file.name)
        for month, content in summary.months.items():
            found[month].members[file.stored_name] = Member(
                stamp=file.stamp,
                reading=order.reading,
                asked=_tags_and_resources_digest(order),
                delivered=run.time if run else file.modified,
                export=export,
                is_additive=adds and not export,
                has_effective_cost=summary.has_effective_cost,
                content=content,
                run=run,
                made=run_time(file.name) or plausible_time(file.modified, content.used_days),
                hash_probe=hash_probe(),
            )

    for manifest, files in choice.runs.items():
        manifest.check_rows({file.name: sum(one.records for one in summaries[file].months.values()) for file in files})
        export, run = fingerprint(manifest.export)[:16], manifest.run
        if run.month:
            found[run.month].runs[export] = run
        for file in files:
            add(file, export, run)
    for file in choice.without_manifest:
        add(file)
    for month, names in choice.unlisted.items():
        found[month].unlisted = names
    return found


def _update(
    order: Order, month: date, found: _Found, contents: dict[str, list[Content]], reader: Reader, nearby: NearbyUsage
) -> Update | None:
    held = order.delivery(month, Delivery) or Delivery({}, {})
    stamps = {name: (one.stamp, one.delivered) for name, one in found.members.items()}
    given = msgspec.json.encode([stamps, found.runs, found.unlisted, found.unread, nearby.edges(month)]).decode()
    source = fingerprint(order.reading, order.bill.cost, given)[:16]
    if source == held.source:
        return None
    members, stored = combine(found.members, held.members, contents)
    runs = held.runs | found.runs
    if not members:
        if not runs:
            return Update(month) if month in order.replaced or held.members else None
        # A run without rows says that nothing was charged.
        hours = hours_passed(days_between(*month_span(month_of(month))), max(run.time for run in runs.values()))
        return Update(month, BillNotes(hours, order.tag_keys, order.has_resources), Delivery({}, runs, source))
    for export in exports_of(members):
        if not export.is_gone and (unknown := [name for name, one in export.members.items() if one.around is None]):
            around = nearby.of(export, as_delivered=True)
            members |= {name: msgspec.structs.replace(members[name], around=around) for name in unknown}
    adds = order.bill.deliveries == "add"
    resolution = resolve_overlaps(members, found.members.keys() - held.members.keys(), adds=adds)
    restatements = [*resolution.restatements, *moved_use(resolution, nearby, adds=adds)]
    rows = count_rows(order, month, members, stored, restatements, reader)
    _require_comparable(order, month, rows)
    remarks = [*_remarks(order, rows, found, contents), *_duplicate_remarks(resolution.possible_duplicates, rows)]
    notes = BillNotes(_hours(rows), order.tag_keys, order.has_resources, remarks)
    if not found.members:
        before = order.held[month].notes
        notes = msgspec.structs.replace(notes, tag_keys=before.tag_keys, has_resources=before.has_resources)
    return Update(month, notes, Delivery(rows.members, runs, source), rows.rows)


def _require_comparable(order: Order, month: date, rows: Counted) -> None:
    """Refuses if a file that is gone was hashed by another DuckDB, as its successor would then count as new charges."""
    if order.bill.deliveries == "add" or len({rows.members[name].hash_probe for name in rows.days}) < 2:
        return
    for pair in combinations(rows.days, 2):
        one, other = (rows.members[name] for name in pair)
        if one.hash_probe != other.hash_probe and rows.days[pair[0]] & rows.days[pair[1]]:
            gone = (other if one.hash_probe == hash_probe() else one).former_name
            raise SourceError(
                f"bill {order.bill.name}: {gone} is gone, and was read with another version of DuckDB, so it cannot be "
                f"compared with the other files of {month_of(month)}. Put it back, or drop its rows with "
                f"`finops run --from {month} --to {month} --replace-inputs`."
            )


def _hours(rows: Counted) -> dict[date, float]:
    members = [rows.members[name] for name in rows.days]
    if not members:
        return {}
    used = {day for one in members for day in one.content.used_days}
    with_rows = set().union(*rows.days.values())
    # A local day reaches into a day on which no row starts.
    used = {day for day in used if day in with_rows or day - DAY in with_rows}
    latest = max(one.delivered for one in members)
    delivered = plausible_time(latest, used)
    # Vendors are up to a day late, so a delivery that soon after its last use says nothing of the time between.
    ends = [one.content.used_until.replace(tzinfo=UTC) for one in members if one.content.used_until]
    if ends and delivered == latest and delivered - DAY < max(ends):
        delivered = min(delivered, max(ends))
    return hours_passed(used or with_rows, delivered)


def _has_rolled(gone: Content, now: list[Content]) -> bool:
    """Tells whether the new file merely begins later, as an export of the latest days or hours does."""
    days = {day for one in now for day in one.days_of_use}
    accounts = {name for one in now for name, _, _ in one.accounts}
    lacked = {*gone.days_of_use} - days
    lacked |= {last_start.date() for name, _, last_start in gone.accounts if name not in accounts}
    if lacked:
        return bool(days) and max(lacked) < min(days)
    starts = [use.first_start for one in now for use in one.uses]
    return bool(starts and gone.uses) and gone.uses[0].first_start < min(starts)


def _remarks(order: Order, rows: Counted, found: _Found, contents: dict[str, list[Content]]) -> Iterator[Remark]:
    members = {name: one for name, one in rows.members.items() if name in rows.days}
    lacking = [name for name, one in members.items() if not one.has_effective_cost]
    if lacking and order.bill.cost == "effective":
        yield Remark(
            "bill_without_effective_cost",
            f"The billed cost is charged for files without EffectiveCost: {listing(lacking, most=3)}. "
            "Export that column, or set `cost: billed`.",
        )
    gone = {name: one.former_name for name, one in members.items() if one.former_name}
    parts: dict[str, list[Content]] = defaultdict(list)
    for name, months in contents.items():
        parts[family(name)] += months
    missed = [
        name
        for name, former in gone.items()
        if not (members[name].is_additive or _has_rolled(members[name].content, parts[family(former)]))
    ]
    if missed and order.bill.deliveries != "add":
        yield Remark(
            "bill_files_gone",
            f"Rows of {day_ranges(day for name in missed for day in rows.days[name])} are kept from files that are "
            f"gone, or that no longer have them: {listing(sorted({gone[name] for name in missed}), most=3)}.",
        )
    if unread := sorted({gone[name] for name in gone if members[name].asked != _tags_and_resources_digest(order)}):
        yield Remark(
            "bill_files_gone",
            f"The rules name other tags or resources than were stored from files that are gone: "
            f"{listing(unread, most=3)}. Their rows count as they are. Bring the files back to have them read again.",
        )
    if found.unlisted:
        yield Remark(
            "bill_files_unlisted",
            f"Files that no manifest lists were left out: {listing(found.unlisted, most=3)}. "
            "If they are a newer delivery, copy its manifest too. Else remove them.",
        )
    if found.unread:
        yield Remark(
            "bill_files_unread", f"Files that are no FOCUS bill were left out: {listing(found.unread, most=3)}."
        )
    if count := sum(one.content.unreadable_tags for one in members.values()):
        names = [name for name, one in members.items() if one.content.unreadable_tags]
        yield Remark(
            "bill_tags_unreadable",
            f"The tags of {count} rows are no JSON object, and those rows count without them: "
            f"{listing(names, most=3)}. Export the bill again.",
        )


def _duplicate_remarks(duplicates: list[PossibleDuplicate], rows: Counted) -> Iterator[Remark]:
    """Describes the possible duplicates, except those whose counting side a third delivery has replaced."""

    def left_out(names: Container[str]) -> dict[str, Decimal]:
        costs: dict[str, Decimal] = defaultdict(Decimal)
        for row in rows.aside:
            if row["file"] in names:
                costs[row["currency"]] += row["cost"]
        return dict(sorted(costs.items()))

    said = []
    for one in (duplicates := [one for one in duplicates if rows.days.keys() & one.other.members]):
        lost = " and ".join(f"{cost:,.2f} {currency}" for currency, cost in left_out(one.export.members).items())
        name, outcome = one.export.name, f"{lost or 'nothing'} is left out"
        if name == one.other.name:
            said.append(
                f"{name} has few or none of the charges of its earlier version, and {outcome}. "
                "If it was cut off or filtered, export it again."
            )
        else:
            said.append(f"{name} and {one.other.name} may have the same charges. Of the first, {outcome}.")
    for row in rows.aside:
        if not any(row["file"] in one.export.members for one in duplicates):
            name = rows.members[row["file"]].former_name or row["file"]
            said.append(
                f"The {row['cost']:,.2f} {row['currency']} of {day_ranges(row['days'])} in {name} may be charged on "
                "other days or by other files, and are left out."
            )
    if said:
        yield Remark("bill_files_alike", " ".join(list(dict.fromkeys(said))[:3]), left_out(rows.members))
