"""Prints the answer of `finops plan what-if`."""

from collections.abc import Iterator
from pathlib import Path

from finops.closing.rule_changes import RuleChange, concerning
from finops.closing.what_if import Comparison, WhatIf, WhatIfTeam
from finops.common.days import day_ranges
from finops.common.errors import listing
from finops.common.figures import figure, minor_places, signed
from finops.config.workspace import Workspace
from finops.pipeline.previews import preview_what_if
from finops.render.rows import json_text
from finops.render.table import Table
from finops.render.text import print_table, say
from finops.terminal.restatement import NOT_DIVIDED, rule_lines
from finops.views.wording import team_title

_AMOUNTS = ("before", "after", "change")


def show_what_if(workspace: Workspace, path: Path, period: str | None, *, as_json: bool) -> None:
    what_if, found = preview_what_if(workspace, path, period)
    currency, notes = workspace.settings.currency, list(_notes(what_if, found))
    total = {name: sum(getattr(row, name) for row in found.teams) for name in _AMOUNTS}
    if as_json:
        about = {"period": what_if.period, "from": what_if.first, "to": what_if.last, "currency": currency}
        days = {"days": len(what_if.days), "days_missing": len(what_if.missing_days), "closed_months": what_if.closed}
        rows = [_json_row(what_if, row) for row in found.teams]
        answer = {"rules": list(map(str, what_if.changes)), "rows": rows, "total": total, "notes": notes}
        print(json_text(about | days | answer))
        return
    say(f"Rules that differ in {what_if.period}" + ("" if what_if.changes else ": none"), style="bold")
    say(*(f"  {rule}" for rule in what_if.changes))
    places, lines = minor_places(currency), []
    for row in found.teams:
        first, *others = ["rounding"] if row.change and not row.moved else rule_lines(*_rules(what_if, row))
        amounts = figure(row.before, places), figure(row.after, places), signed(row.change, places)
        lines += [[team_title(row.team), *amounts, first], *(["", "", "", "", text] for text in others)]
    table = Table(f"{what_if.period} under {path.name}, in {currency}", lines)
    table.text("Team", 0)
    for at, name in enumerate(_AMOUNTS, 1):
        table.number(name.title(), at)
    table.text("Rules that can concern it", 4)
    sums = figure(total["before"], places), figure(total["after"], places), signed(total["change"], places)
    table.total("Total", *sums, "")
    print_table(table)
    say("", *notes, "Nothing was changed.")


def _rules(what_if: WhatIf, row: WhatIfTeam) -> tuple[list[RuleChange], list[RuleChange]]:
    return concerning(what_if.changes, row.team, row.moved) if row.moved else ([], [])


def _json_row(what_if: WhatIf, row: WhatIfTeam) -> dict[str, object]:
    direct, indirect = (list(map(str, rules)) for rules in _rules(what_if, row))
    amounts = {name: getattr(row, name) for name in _AMOUNTS}
    return {"team": row.team, **amounts, "rules": direct, "indirect_rules": indirect}


def _notes(what_if: WhatIf, found: Comparison) -> Iterator[str]:
    if missing := what_if.missing_days:
        stored = f"{len(what_if.days)} of the period's {len(what_if.days) + len(missing)} days"
        yield f"The amounts cover only {stored}. Not stored: {day_ranges(missing)}."
    for key in what_if.keys_without_effect:
        yield str(what_if.edit.error((key,), "changes no rule on these days. Check its dates, or choose other days"))
    if what_if.changes and not any(row.moved for row in found.teams):
        yield "These rules change no team's cost on these days. Check their dates, and what they match."
    elif len(what_if.changes) > 1:
        yield NOT_DIVIDED
    if found.new_errors:
        yield f"The edit would cause these error findings: {listing(found.new_errors)}."
    if what_if.closed:
        yield f"Closed: {listing(what_if.closed)}. Both sides have the rules kept there, and all corrections to them."
    if others := what_if.not_restated:
        yield f"`finops restate` would also apply today's other rules: {listing(list(map(str, others)), most=5)}."
    if found.has_corrections:
        yield "Corrections are counted in the month that they correct, and not in the one that books them."
    if what_if.price_changes and (outside := [one for one in what_if.now.closed if one not in what_if.closed]):
        yield f"A price without a `from` date would also correct these closed months: {listing(outside[::-1])}."
