"""Joins the pages of a cost API into whole replies, from its server or from saved files."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime
from functools import partial
from itertools import pairwise

import msgspec

from finops.common.days import DAY, midnight, month_of, month_span, now, today
from finops.common.errors import SourceError
from finops.sources.bills.cost_pages import VENDORS, Page, Result, Vendor
from finops.sources.bills.layouts import may_be_a_bill
from finops.sources.bills.listing import BillFile
from finops.sources.bills.order import Order, plausible_time
from finops.sources.files import text_blocks
from finops.sources.http import Params, Server

_MOST_PAGES = 200


@dataclass(frozen=True)
class Answer:
    """An answer is what one reply says of one day."""

    day: date
    results: list[Result]
    name: str
    """This is the file's stored name, or the API's path."""
    time: datetime
    last_day: date
    """This is the last day on which the whole reply has results."""
    reply: int
    """This number is the same for all days of one reply."""

    @property
    def costs(self) -> dict[date, float]:
        return {self.day: float(sum(result.amount for result in self.results))}


def fetched_answers(order: Order, months: list[date]) -> Iterator[Answer]:
    vendor, place = VENDORS[order.bill.format], f"bill {order.bill.name}"
    advice = "It must be an administrator's key."
    with Server(
        order.workspace,
        order.bill,
        place,
        quotes_errors=False,
        headers=vendor.headers,
        key_header=vendor.key_header,
        key_advice=advice,
    ) as server:
        for first in (month for month in months if month + DAY * vendor.needs_a_finished_day <= today()):
            last, time = min(month_span(month_of(first))[1], today()), now()
            days = _joined(_pages(server, vendor, first, last, f"{place}: {order.bill.url}{vendor.path}"))
            used = max((day for day, results in days.items() if results), default=date.min)
            for day in (day for day in days if first <= day <= last):
                yield Answer(day, days[day], vendor.path, time, used, first.toordinal())


def _pages(server: Server, vendor: Vendor, first: date, last: date, place: str) -> list[Page]:
    window: Params = {**vendor.window(midnight(first), midnight(last + DAY)), "bucket_width": "1d", "limit": 31}
    read = partial(vendor.read, place=place)
    pages = [server.get(vendor.path, window, read)]
    while pages[-1].has_more:
        cursor = pages[-1].next_page
        if not cursor or cursor in [one.next_page for one in pages[:-1]] or len(pages) == _MOST_PAGES:
            raise SourceError(f"{place} says that it has more, and names no new page. Check any proxy, and run again.")
        page = server.get(vendor.path, {**window, "page": cursor}, read)
        if any(_repeats(earlier, page) for earlier in pages):
            raise SourceError(f"{place} sent the same costs on two pages. Check any proxy, and run again.")
        pages.append(page)
    return pages


def saved_answers(order: Order, files: list[BillFile]) -> Iterator[Answer]:
    """Joins saved pages into replies by their days and the order of their names, as no page says which it follows."""
    vendor = VENDORS[order.bill.format]
    in_order = sorted(files, key=lambda file: re.sub(r"\d+", lambda digits: digits[0].zfill(20), _stem(file.name)))
    # With no reply beside it, a file that may be a bill is one in the wrong format, and is refused.
    replies = [*filter(_is_reply, in_order)] or [file for file in in_order if may_be_a_bill(file.name)]
    pages = {page: file for file in replies for page in _saved_pages(vendor, file) if page.days or not page.has_more}
    links = _links(pages)
    for reply, first in enumerate(page for page in pages if page not in links.values()):
        chain = [first]
        while chain[-1] in links:
            chain.append(links[chain[-1]])
        days = _joined(chain)
        used = [day for day, results in days.items() if results]
        for day, results in days.items():
            file = next(pages[page] for page in chain if day in page.days)
            time = plausible_time(file.modified, used)
            yield Answer(day, results, file.stored_name, time, max(used, default=date.min), reply)


def _links(pages: dict[Page, BillFile]) -> dict[Page, Page]:
    """Maps each page to its next. Neighbours are joined first, so that no other reply takes their pages."""
    links = {page: after for page, after in pairwise(pages) if page.has_more and _continues(page, after)}
    for page in (page for page in pages if page.has_more and page not in links):
        free = [other for other in pages if other not in links.values()]
        if not (after := next((other for other in free if _begins_after(page, other)), None)):
            raise SourceError(
                f"{pages[page].name} says has_more, and its next page is missing. "
                "Save that too, by sending next_page as `page`, or ask again with limit=31."
            )
        links[page] = after
    return links


def _stem(name: str) -> str:
    """Drops the extensions, so that costs.json sorts before costs-2.json."""
    return re.sub(r"(\.[a-z]\w*)+$", "", name)


def _is_reply(file: BillFile) -> bool:
    """A damaged JSON file counts as a reply too, so that its damage is reported."""
    with file.on_disk() as path:
        try:
            head = next(text_blocks(path), b"")
        except SourceError:
            return ".json" in file.name.rpartition("/")[2]
    return head.lstrip().startswith((b"{", b"[")) and b'"data"' in head


def _saved_pages(vendor: Vendor, file: BillFile) -> list[Page]:
    """A file has one page, a list of them, or one after the other."""

    def read(content: bytes) -> list[Page]:
        if content.lstrip().startswith(b"["):
            documents = msgspec.json.decode(content, type=list[msgspec.Raw])
        else:
            documents = msgspec.json.Decoder(msgspec.Raw).decode_lines(content)
        return [vendor.read(bytes(one), file.name) for one in documents or [msgspec.Raw(b"")]]

    return file.read_json(read, f"a reply of {vendor.title}'s cost API, as `format` says")


def _begins_after(page: Page, after: Page) -> bool:
    return bool(page.days and after.days) and min(after.days) == max(page.days) + DAY


def _continues(page: Page, after: Page) -> bool:
    if not after.days:
        return True
    return _begins_after(page, after) or (min(after.days) == max(page.days) and not _repeats(page, after))


def _repeats(page: Page, after: Page) -> bool:
    """A day may go on over a page's end, but no result comes twice."""

    def keys(one: Page) -> set[tuple[object, ...]]:
        return {(day, it.sub_account, it.line_item, it.detail) for day, results in one.days.items() for it in results}

    return bool(keys(page) & keys(after))


def _joined(pages: list[Page]) -> dict[date, list[Result]]:
    days: dict[date, list[Result]] = {}
    for page in pages:
        for day, results in page.days.items():
            days.setdefault(day, []).extend(results)
    return days
