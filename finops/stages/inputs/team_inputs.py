"""This module gives the facts and the ledger the directory of teams and their aliases."""

from datetime import date

from finops.common.days import days_between, month_span
from finops.config.rules import team_key
from finops.config.steps import value_on
from finops.config.teams import Teams, chain
from finops.engine.database import Rows


def directory_inputs(teams: Teams, month: str) -> dict[str, Rows]:
    """A team has the budgets that apply on the month's last day."""
    first, last = month_span(month)
    days, directory = list(days_between(first, last)), teams.directory_on(last)
    return {
        "team_entry": [
            {
                "team": team,
                "budget": value_on(entry.budget_per_month, last),
                "year_budget": value_on(entry.budget_per_year, last),
            }
            for team, entry in directory.items()
        ],
        "team_centre": [
            {"day": day, "team": team, "cost_centre": centre}
            for day in days
            for team, entry in teams.directory_on(day).items()
            if (centre := value_on(entry.cost_centre, day))
        ],
        "team_parent": parent_rows(teams, month),
        "team_successor": _successor_rows(teams, last),
        "team_family": _family_rows(teams, days),
        "entry_fallback": [row for day in days for row in _fallback_rows(teams, day)],
    }


def parent_rows(teams: Teams, month: str) -> Rows:
    days = days_between(*month_span(month)) if teams.has_departments else []
    return [
        {"day": day, "team": team, "parent": parent} for day in days for team, parent in teams.parents_on(day).items()
    ]


def line_rows(teams: Teams, day: date) -> Rows:
    parents, renames = teams.parents_on(day), teams.renames_after(day)

    def departments(team: str) -> list[str]:
        return chain(team, parents)[:0:-1]

    return [
        {
            "team": team,
            "line": [*departments(team), team],
            "successor": (successor := renames.get(team)),
            "renamed_line": [*(departments(team) or departments(successor)), successor] if successor else None,
        }
        for team in parents | renames
    ]


def _successor_rows(teams: Teams, day: date) -> Rows:
    chains, listed = teams.alias_chains(day), set(map(team_key, teams.directory))
    within = teams.merged_with_department(day)
    with_entry = {one for name, names in chains.items() if name in listed for one in names}
    return [
        {
            "team": name,
            "successor": names[-1],
            "next_name": None if name in within else names[1],
            "gives_entry": name in with_entry and names[1] not in listed,
        }
        for name, names in chains.items()
    ]


def _family_rows(teams: Teams, days: list[date]) -> Rows:
    aliases = {day: teams.alias_chains(day) for day in days}
    lasting = set.intersection(*map(set, aliases.values()))
    families: list[set[str]] = []
    for link in {(name, names[-1]) for chains in aliases.values() for name, names in chains.items()}:
        if link[0] not in lasting:
            joined = [family for family in families if family.intersection(link)]
            families = [family for family in families if family not in joined] + [set(link).union(*joined)]

    def days_as_team(name: str) -> int:
        return sum(name not in chains for chains in aliases.values())

    directory = teams.directory_on(days[0])
    return [
        {
            "day": day,
            "team": team,
            "family": family[0],
            "day_names": [name for name in family if name not in aliases[day]],
            "entries": sum(name in directory for name in family),
        }
        for family in sorted(sorted(names, key=lambda name: (days_as_team(name), name)) for names in families)
        for day in days
        for team in family
    ]


def _fallback_rows(teams: Teams, day: date) -> Rows:
    directory, renames = teams.directory_on(day), teams.renames_after(day)
    # A correction can still be booked under a name that has become an alias.
    fallbacks: list[tuple[str, str, str | None]] = [
        (name, names[-1], None) for name, names in teams.alias_chains(day).items()
    ]
    for old, new in renames.items():
        fallbacks.append((old, new, new))
        if [name for name in renames if renames[name] == new and name in directory] == [old]:
            fallbacks.append((new, old, new))
    return [
        {"day": day, "team": team, "lender": lender, "successor": successor}
        for team, lender, successor in fallbacks
        if team not in directory and lender in directory
    ]
