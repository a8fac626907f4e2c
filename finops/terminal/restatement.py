"""Prints what a restatement would change, before `finops restate` asks."""

from collections.abc import Sequence

from finops.closing.restate import Restatement
from finops.closing.rule_changes import RuleChange, concerning
from finops.common.days import month_name
from finops.common.figures import figure, minor_places, signed
from finops.render.table import Table
from finops.render.text import print_table, say
from finops.views.accounting import RestatedTeam
from finops.views.wording import team_title

NOT_DIVIDED = "A team's change is not divided among its rules, and some of them may have had no effect."
_MOST_RULES = 4


def print_restatement(restatement: Restatement, rows: list[RestatedTeam]) -> None:
    month, rules = month_name(restatement.month), restatement.rule_changes
    say(f"Rules that differ in {month}" + ("" if rules else ": none"), style="bold")
    say(*(f"  {rule}" for rule in rules))
    if not rows:
        print(f"\nToday's rules change no team's total for {month}.")
        return
    currency = restatement.periods.workspace.settings.currency
    places, lines = minor_places(currency), []
    for row in rows:
        first, *others = rule_lines(*concerning(rules, row.team, row.moved))
        amounts = figure(row.charged, places), signed(row.correction, places), figure(row.restated, places)
        lines += [[team_title(row.team), *amounts, first], *(["", "", "", "", text] for text in others)]
    table = Table(f"{month} under today's rules, in {currency}", lines)
    table.text("Team", 0)
    for at, header in enumerate(("Charged so far", "Correction", "Restated"), 1):
        table.number(header, at)
    table.text("Rules that can concern it", 4)
    table.total("Total", signed(rows[0].all_corrections, places), "", "")
    print_table(table)
    if len(rules) > 1:
        say(NOT_DIVIDED)


def rule_lines(direct: Sequence[RuleChange], indirect: Sequence[RuleChange]) -> list[str]:
    return [*_some(direct), *(f"indirectly, {text}" for text in _some(indirect))] or [""]


def _some(rules: Sequence[RuleChange]) -> list[str]:
    if len(rules) <= _MOST_RULES + 1:
        return list(map(str, rules))
    return [*map(str, rules[:_MOST_RULES]), f"and {len(rules) - _MOST_RULES} more of those above"]
