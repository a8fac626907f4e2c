"""Reads LiteLLM's /spend/logs/v2.

Its paging has no tie-breaker and its total stops at 10,000, so windows are narrowed until each fits one page.
"""

import math
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import pairwise

import msgspec
import pyarrow as pa

from finops.common.errors import SourceError
from finops.sources.gateways.records import from_texts
from finops.sources.http import RequestError, Server

KEY_ADVICE = "It must belong to a proxy_admin_viewer. A proxy without a database also answers 401."
_PATH = "/spend/logs/v2"
_NO_TEAM = "finops-checks-its-rights"
_OLD_PAGE_SIZE = 100
_MOST_PAGES_IN_A_SECOND = 1000


class _Page(msgspec.Struct):
    data: list[msgspec.Raw]
    total: int
    total_is_capped: bool = False


class _Key(msgspec.Struct, frozen=True):
    request_id: str | None = None
    start: str | float | None = msgspec.field(default=None, name="startTime")


_decode = msgspec.json.Decoder(_Page).decode


def _window(start: datetime, end: datetime) -> dict[str, str]:
    return {"start_date": f"{start:%Y-%m-%d %H:%M:%S}", "end_date": f"{end:%Y-%m-%d %H:%M:%S}"}


class SpendLogs:
    def __init__(self, server: Server) -> None:
        self._server = server
        self._page_size = 1000

    def require_all_teams(self) -> None:
        """Another user's key gets only some rows, without a sign. Only an admin may ask for a team that is unknown."""
        moment = datetime(2020, 1, 1, tzinfo=UTC)
        try:
            self._server.get(_PATH, {**_window(moment, moment), "page_size": 1, "team_id": _NO_TEAM}, _decode)
        except RequestError as refusal:
            if refusal.status != 403:
                raise
            raise SourceError(
                f"{self._server.place}: the key may not read every team's requests, so some would not be counted. "
                "Use the key of a user with the role proxy_admin_viewer."
            ) from None

    def has_rows_before(self, moment: datetime) -> bool:
        return bool(self._page(moment - timedelta(days=366), moment, size=1).data)

    def records(self, start: datetime, end: datetime) -> Iterator[pa.Table]:
        """Both ends are included, so neighbouring windows repeat a few rows."""
        seconds = int((end - start).total_seconds())
        try:
            page = self._page(start, end)
        except RequestError as refusal:
            # A query that takes over 30 s gets a 503.
            if refusal.status != 503 or seconds <= 600:
                raise
            parts = 24
        else:
            if len(page.data) >= page.total and not page.total_is_capped:
                yield from_texts(page.data)
                return
            if seconds <= 1:
                yield from_texts(self._crowded_second(start, end))
                return
            # The parts are two thirds full on average, so that few need splitting again.
            parts = max(2, math.ceil(1.5 * page.total / max(len(page.data), 50)))
        parts = min(parts, seconds)
        for first, last in pairwise(start + timedelta(seconds=seconds * part // parts) for part in range(parts + 1)):
            yield from self.records(first, last)

    def _crowded_second(self, start: datetime, end: datetime) -> list[msgspec.Raw]:
        """No narrower window exists, so this pages in several ways until the distinct rows reach the total."""
        found: dict[_Key, msgspec.Raw] = {}
        for fraction in (1, 0.83, 0.61, 0.37):
            for order in ("asc", "desc"):
                served = 0
                for number in range(1, _MOST_PAGES_IN_A_SECOND):
                    page = self._page(start, end, number, int(self._page_size * fraction), order)
                    if not page.data:
                        break
                    served += len(page.data)
                    found.update((msgspec.json.decode(row, type=_Key), row) for row in page.data)
                expected = max(served, page.total)
                if len(found) >= expected:
                    return list(found.values())
        raise SourceError(
            f"{self._server.place}: paging gave only {len(found)} of the {expected} requests of the second "
            f"{start:%Y-%m-%d %H:%M:%S}. Read the gateway's database with database_url_env instead."
        )

    def _page(self, start: datetime, end: datetime, number: int = 1, size: int = 0, order: str = "asc") -> _Page:
        params: dict[str, str | int] = {
            **_window(start, end),
            "page": number,
            "page_size": size or self._page_size,
            "sort_by": "startTime",
            "sort_order": order,
        }
        try:
            return self._server.get(_PATH, params, _decode)
        except RequestError as refusal:
            if refusal.status != 422 or self._page_size == _OLD_PAGE_SIZE:
                raise
        self._page_size = _OLD_PAGE_SIZE
        return self._page(start, end, number, size, order)
