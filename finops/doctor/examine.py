"""The doctor tries one day, from the sources to the rules."""

import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from finops import schema
from finops.common.days import DAY, days_between, today
from finops.config.workspace import Workspace
from finops.doctor import rules
from finops.doctor.advice import Advice, Level, Words
from finops.doctor.bills import bill_findings, provide_bill_month, unowned_accounts
from finops.doctor.custom import check_queries
from finops.doctor.models import unmapped_models
from finops.doctor.nodes import compare_nodes, draft_rows, rented_rules
from finops.doctor.postgres import try_database
from finops.doctor.prices import lopsided_splits, nodes_without_share
from finops.doctor.sight import health_and_waiting
from finops.doctor.sources import missing_series, quirks, try_bills, try_sources
from finops.doctor.two_sources import compare_sources
from finops.engine.database import Rows
from finops.pipeline.days import last_finished_day, nightly_days
from finops.sources.files import find_files, is_dated
from finops.sources.kinds import feeds
from finops.stages.facts import open_day, refuse_missing_prices
from finops.stages.stored_day import StoredDay
from finops.store.data_folder import DataFolder
from finops.store.masks import Masks, new_masks, saved_masks

# These findings get advice of their own, or follow from a source's failure.
_TOLD_ELSEWHERE = {
    "unowned_pods",
    "unowned_bill_rows",
    "unmapped_model",
    "gateway_logs_missing",
    "gateway_quiet",
    "engine_metrics_unmatched",
}


@dataclass
class Examination:
    sections: dict[str, list[Advice]] = field(default_factory=dict)
    drafted_nodes: str = ""


def day_to_try(workspace: Workspace) -> date:
    """The doctor tries yesterday or, with saved files, the latest day that has any."""
    last = last_finished_day(workspace, today())
    patterns = next((feed.source.files for feed in feeds(workspace.settings, last) if feed.has_holdings), None)
    if not patterns:
        return last
    if not is_dated(patterns):
        return max(DataFolder(workspace).days_run(), default=last)
    recent = reversed(days_between(last - 1000 * DAY, last))
    return next((day for day in recent if find_files(workspace, patterns, day)), last)


def examine(workspace: Workspace, day: date) -> Examination:
    masks = saved_masks(workspace.data_dir) or new_masks(workspace.data_dir)
    examination = _examine(workspace, day, masks)
    # Advice may be pasted into the settings, so a mask that it names must be the one that a run will store.
    if "masked-" in repr(examination):
        DataFolder(workspace).settle_masks(masks)
    return examination


def _examine(workspace: Workspace, day: date, masks: Masks) -> Examination:
    settings, book = workspace.settings, workspace.price_book
    oldest_needed = min(nightly_days(workspace, today()), default=day)
    examination, words = Examination(), Words(settings, day)
    with tempfile.TemporaryDirectory() as folder:
        scratch = workspace.with_settings(data_dir=str(Path(folder, "chosen")))
        masks.save(scratch.data_dir)
        sources = examination.sections["Sources"] = [
            *try_sources(scratch, day, oldest_needed),
            *try_bills(scratch, day),
        ]
        examination.sections["PostgreSQL"] = list(try_database(workspace))
        examination.sections["Your own tables"] = list(check_queries(workspace))
        data = DataFolder(scratch)
        stored = StoredDay.read(scratch, data, day)
        with open_day(data, stored) as engine:
            refuse_missing_prices(engine.read, stored)
            provide_bill_month(engine, scratch, day)
            sources += missing_series(engine, scratch, day)
            nodes, since = engine.read("reported_node"), min(settings.start or day, day)
            examination.drafted_nodes = draft_rows(nodes, book, since)
            examination.sections["Nodes"] = [*compare_nodes(nodes, book, since), *rented_rules(engine, book, day)]
            examination.sections["Prices"] = [*lopsided_splits(engine, book), *nodes_without_share(engine)]
            examination.sections["Teams and models"] = [
                *rules.unowned_namespaces(engine, settings.currency, words),
                *unowned_accounts(engine, settings.currency),
                *unmapped_models(engine, settings, words),
                *rules.unused_selectors(engine, settings.currency, words),
                *rules.unused_dimensions(engine, settings, words.of()),
                *rules.unknown_reserving_teams(engine, settings),
            ]
            if any(advice.level == "fail" for advice in sources):
                return examination
            examination.sections["Health and waiting"] = list(health_and_waiting(engine, settings))
            found = engine.read("day_finding") + bill_findings(engine, scratch)
            examination.sections["Data"] = [*quirks(engine), *_findings(found, words)]
            held = engine.read("namespace_holding")
        compared = compare_sources(workspace, day, held, Path(folder, "other"), masks)
        examination.sections["OpenCost and kube-state-metrics"] = list(compared)
    return examination


def _findings(found: Rows, words: Words) -> Iterator[Advice]:
    for entry in (entry for entry in schema.finding_codes() if entry.code not in _TOLD_ELSEWHERE):
        of_code = [row for row in found if row["code"] == entry.code]
        # Each missing series has an effect of its own.
        for rows in [[row] for row in of_code] if entry.code == "series_missing" else filter(None, [of_code]):
            amounts = [row["amount"] for row in rows if row["amount"] is not None]
            where = rows[0]["subject"] + (f" and {len(rows) - 1} more" if rows[1:] else "")
            cost = f" ({sum(amounts):,.2f} {rows[0]['currency']})" if amounts else ""
            level: Level = "note" if entry.severity == "info" else "warn"
            cure = entry.cure_in(words.of(*(row["subject"].partition("/")[0] for row in rows)))
            yield Advice(level, f"{where}{cost}: {rows[0]['message']} {cure}")
