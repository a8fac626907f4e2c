"""Reads one page of OpenAI's or Anthropic's cost API, and declares how the two differ."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime
from decimal import Decimal
from typing import Annotated, Generic, TypeVar

import msgspec

from finops.common.days import DAY, iso_time, midnight
from finops.common.errors import SourceError

_Seconds = Annotated[int, msgspec.Meta(ge=0, le=2**33)]
_LARGEST_AMOUNT = Decimal(10) ** 15


@dataclass(frozen=True)
class Result:
    sub_account: str | None
    sub_account_name: str | None
    line_item: str | None
    amount: Decimal
    """The amount is in whole units of the currency, not in cents."""
    currency: str | None
    detail: str
    """This names whatever else the result was grouped by."""


@dataclass(frozen=True, eq=False)
class Page:
    days: dict[date, list[Result]]
    has_more: bool
    next_page: str | None


class _Amount(msgspec.Struct):
    value: msgspec.Raw = msgspec.Raw(b"null")
    currency: str | None = None


class _OpenAiResult(msgspec.Struct):
    amount: _Amount | None = None
    project_id: str | None = None
    project_name: str | None = None
    model: str | None = None
    line_item: str | None = None

    def read(self, place: str) -> Result:
        written = self.amount or _Amount()
        dollars, currency = _money(written.value, written.currency, place)
        item = self.model or self.line_item
        return Result(self.project_id, self.project_name, item, dollars, currency, self.line_item or "")


class _OpenAiBucket(msgspec.Struct):
    start_time: _Seconds
    end_time: _Seconds
    results: list[_OpenAiResult]

    def span(self) -> Iterator[datetime]:
        return (datetime.fromtimestamp(seconds, UTC) for seconds in (self.start_time, self.end_time))


class _AnthropicResult(msgspec.Struct):
    amount: msgspec.Raw = msgspec.Raw(b"null")
    currency: str | None = None
    workspace_id: str | None = None
    model: str | None = None
    description: str | None = None

    def read(self, place: str) -> Result:
        cents, currency = _money(self.amount, self.currency, place)
        item = self.model or self.description
        return Result(self.workspace_id, None, item, cents.scaleb(-2), currency, self.description or "")


class _AnthropicBucket(msgspec.Struct):
    starting_at: datetime
    ending_at: datetime
    results: list[_AnthropicResult]

    def span(self) -> Iterator[datetime]:
        return (one.replace(tzinfo=one.tzinfo or UTC).astimezone(UTC) for one in (self.starting_at, self.ending_at))


_Bucket = TypeVar("_Bucket", _OpenAiBucket, _AnthropicBucket)


class _Reply(msgspec.Struct, Generic[_Bucket]):
    data: list[_Bucket]
    has_more: bool | None = None
    next_page: str | None = None


def _money(amount: msgspec.Raw, currency: str | None, place: str) -> tuple[Decimal, str | None]:
    """Reads the amount from its text, as a float would gain digits."""
    text = bytes(amount).decode().strip('"')
    if text == "null":
        raise SourceError(f"{place}: a result has no amount. It must be a reply of the cost API, not of the usage API.")
    if not re.fullmatch(r"-?\d+(\.\d+)?([eE][-+]?\d{1,4})?", text, re.ASCII) or abs(Decimal(text)) >= _LARGEST_AMOUNT:
        raise SourceError(f"{place}: the amount of a result is no number. Check `format`, and take the reply again.")
    if currency and not re.fullmatch("[A-Za-z]{3}", currency):
        raise SourceError(f"{place}: the currency of a result is no three-letter code. Take the reply again.")
    return Decimal(text), currency or None


@dataclass(frozen=True)
class Vendor:
    title: str
    path: str
    reply: type[_Reply[_OpenAiBucket] | _Reply[_AnthropicBucket]]
    window: Callable[[datetime, datetime], dict[str, str | int | list[str]]]
    """This builds the query. Both APIs answer with seven days and one total unless told otherwise."""
    headers: Mapping[str, str]
    key_header: str | None = None
    needs_a_finished_day: bool = False
    """The API refuses a window without a finished day."""

    def read(self, content: bytes, place: str) -> Page:
        reply, days = msgspec.json.decode(content, type=self.reply), dict[date, list[Result]]()
        for bucket in reply.data:
            start, end = bucket.span()
            day = start.date()
            if start != midnight(day) or not start < end <= start + DAY or day.year < 2000:
                raise SourceError(
                    f"{place} has a bucket from {iso_time(start)} to {iso_time(end)}, which is not a UTC day. "
                    "Ask for bucket_width=1d, from a midnight in UTC."
                )
            if day in days:
                raise SourceError(f"{place} has two buckets for {day}. Take the reply again as the API gives it.")
            days[day] = [result.read(f"{place}, {day}") for result in bucket.results]
        return Page(days, bool(reply.next_page) if reply.has_more is None else reply.has_more, reply.next_page)


VENDORS = {
    "openai": Vendor(
        title="OpenAI",
        path="/v1/organization/costs",
        reply=_Reply[_OpenAiBucket],
        window=lambda start, end: {
            "start_time": int(start.timestamp()),
            "end_time": int(end.timestamp()),
            "group_by": ["project_id", "line_item"],
        },
        headers={},
    ),
    "anthropic": Vendor(
        title="Anthropic",
        path="/v1/organizations/cost_report",
        reply=_Reply[_AnthropicBucket],
        window=lambda start, end: {
            "starting_at": iso_time(start),
            "ending_at": iso_time(end),
            "group_by[]": ["workspace_id", "description"],
        },
        headers={"anthropic-version": "2023-06-01"},
        key_header="x-api-key",
        needs_a_finished_day=True,
    ),
}
