"""OpenAI's and Anthropic's cost APIs, from stand-ins on loopback and from saved replies."""

import json
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import pytest

from finops.common.errors import SourceError
from tests.support import servers
from tests.support.bills import deliver_file, imported, notes, remarks, stored
from tests.support.estate import DAY, NEXT_DAY, moment, stamp

KEY = "CANARY-admin"
VENDORS = pytest.mark.parametrize("vendor", ["openai", "anthropic"])


def bucket(vendor, day, dollars):
    if vendor == "openai":
        result = {"amount": {"value": dollars, "currency": "usd"}, "project_id": "p1", "line_item": "m, input"}
        window = {"start_time": int(moment(0, day).timestamp()), "end_time": int(moment(24, day).timestamp())}
    else:
        cents = dollars and str(Decimal(str(dollars)) * 100)
        result = {"amount": cents, "currency": "USD", "workspace_id": "p1", "model": "m"}
        window = {"starting_at": stamp(0, day), "ending_at": stamp(24, day)}
    return window | {"results": [] if dollars == 0 else [result]}


def page(vendor, costs, more=None):
    return {"data": [bucket(vendor, *one) for one in costs.items()], "has_more": bool(more), "next_page": more}


def cost_api(vendor, costs):
    """Gives at most seven days a page, and wants each vendor's own headers and window."""

    def answer(request):
        given, headers = request.params, request.headers
        if vendor == "openai":
            is_known = (request.route, headers["Authorization"]) == ("/v1/organization/costs", f"Bearer {KEY}")
            start, end = (datetime.fromtimestamp(int(given[name]), UTC) for name in ("start_time", "end_time"))
        else:
            is_known = (request.route, headers["x-api-key"]) == ("/v1/organizations/cost_report", KEY)
            is_known &= "anthropic-version" in headers and int(given["limit"]) <= 31
            start, end = (datetime.fromisoformat(given[name]) for name in ("starting_at", "ending_at"))
        if not is_known:
            return 401, {"error": {"message": f"Wrong key: {headers}"}}
        days, at = [str(start.date() + timedelta(n)) for n in range((end - start).days)], int(given.get("page", 0))
        more = str(at + 7) if days[at + 7 :] else None
        return 200, page(vendor, {day: costs.get(day, 0) for day in days[at : at + 7]}, more)

    return answer


def ask(estate, vendor, server, monkeypatch):
    monkeypatch.setenv("ADMIN_KEY", KEY)
    bill = {"name": "cloud", "format": vendor, "url": server.url, "api_key_env": "ADMIN_KEY", "retries": 0}
    estate.settings["bills"] = [bill]
    return estate


def save(estate, vendor, content, file="costs.json", at=None):
    return deliver_file(estate, json.dumps(content), file=file, format=vendor, at=at)


@VENDORS
def test_all_pages_of_this_month_and_the_last_are_fetched_on_each_run(estate, vendor, monkeypatch):
    costs = {"2026-01-31": 100, "2026-02-28": 0.1, DAY: 0.2, "2026-03-31": 1234.567891}
    with servers.serving(cost_api(vendor, costs)) as server:
        assert imported(ask(estate, vendor, server, monkeypatch)) == Decimal("1234.867891")
        assert stored(estate, "lower(provider), sub_account, currency") == [(vendor, "p1", "USD")]
        assert list(notes(estate).hours.values()) == [24] * 31
        costs |= {"2026-02-28": 0, DAY: 2}
        assert imported(estate) == Decimal("1236.567891")
        monkeypatch.setenv("ADMIN_KEY", "CANARY-wrong")
        with pytest.raises(SourceError, match="administrator's key") as refusal:
            imported(estate)
    assert stored(estate) == Decimal("1236.567891")
    assert "CANARY" not in estate.stored_text() + str(refusal.value)


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (lambda request: page("openai", {}, "same"), "names no new page"),
        (lambda request: page("openai", {"2026-02-02": 1}, request.params.get("page", "") + "x"), "same costs on two"),
    ],
)
def test_paging_that_goes_round_is_refused(estate, monkeypatch, reply, message):
    with servers.serving(lambda request: (200, reply(request))) as server, pytest.raises(SourceError, match=message):
        imported(ask(estate, "openai", server, monkeypatch))


@VENDORS
def test_saved_pages_are_joined_and_the_newest_reply_counts_for_each_day(estate, vendor):
    save(estate, vendor, page(vendor, {DAY: 1}, "next"), at=(6, NEXT_DAY))
    with pytest.raises(SourceError, match=r"costs\.json says has_more, and its next page is missing"):
        imported(estate)
    assert imported(save(estate, vendor, page(vendor, {NEXT_DAY: 2}), "costs-2.json", (6, NEXT_DAY))) == 3
    assert notes(estate).hours == {date(2026, 3, 2): 24, date(2026, 3, 3): 6}
    later = [page(vendor, {NEXT_DAY: 8}, "next"), page(vendor, {"2026-03-04": 16})]
    assert (imported(save(estate, vendor, later, "a.json", (0, "2026-03-05"))), remarks(estate)) == (25, [])
    (estate.root / "bills/cloud/a.json").unlink()
    assert (imported(estate), remarks(estate)) == (25, ["bill_files_gone"])


def test_a_newer_reply_for_fewer_projects_is_flagged(estate):
    other = page("openai", {DAY: 2})
    other["data"][0]["results"][0]["project_id"] = "p2"
    save(estate, "openai", page("openai", {DAY: 1}), "p1.json", (0, "2026-03-05"))
    assert imported(save(estate, "openai", other, "p2.json", (1, "2026-03-05"))) == 2
    assert remarks(estate) == ["bill_replies_differ"]


def test_a_reply_whose_file_time_was_reset_has_its_days(estate):
    imported(save(estate, "openai", page("openai", {DAY: 1}), at=(0, "1980-01-01")))
    assert notes(estate).hours == {date(2026, 3, 2): 24}


@pytest.mark.parametrize(
    ("vendor", "content", "message"),
    [
        ("openai", page("anthropic", {DAY: 1}), "costs.json .*OpenAI's cost API"),
        ("anthropic", page("openai", {DAY: 1}), "costs.json .*Anthropic's cost API"),
        ("openai", page("openai", {DAY: None}), "2026-03-02: a result has no amount"),
        ("openai", page("openai", {DAY: "n/a"}), "is no number"),
        ("anthropic", {"data": [bucket("anthropic", DAY, 1) | {"starting_at": stamp(5)}]}, "not a UTC day"),
    ],
)
def test_a_wrong_reply_is_refused(estate, vendor, content, message):
    with pytest.raises(SourceError, match=message):
        imported(save(estate, vendor, content))
