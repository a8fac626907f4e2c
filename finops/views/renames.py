"""Gives `sql/5_views/access` the aliases, from which it tells a rename from a merger."""

from collections.abc import Iterable
from datetime import date
from itertools import pairwise

from finops.common.days import DAY
from finops.config.rules import team_key
from finops.config.teams import Teams
from finops.engine.database import Rows


def unchanged_spans(teams: Teams, other_changes: Iterable[date] = ()) -> list[dict[str, date]]:
    """Divides all time into spans within which no alias begins or ends."""
    changes = {day for entries in teams.aliases.values() for one in entries for day in (one.since, one.until)}
    days = sorted({date.min, *changes, *other_changes, date.max})
    return [{"first_day": first, "last_day": end - DAY} for first, end in pairwise(days)]


def alias_inputs(teams: Teams) -> dict[str, Rows]:
    moves = {step.since for entry in teams.directory.values() for step in entry.parent}
    return {
        "written_alias": [
            {"name": team_key(name), "since": one.since, "until": one.until}
            for name, entries in teams.aliases.items()
            for one in entries
        ],
        "alias_span": [
            {"name": team_key(name), "team": team_key(team), **span}
            for span in unchanged_spans(teams)
            for name, team in teams.aliases_on(span["first_day"]).items()
        ],
        "department_span": [
            {"name": name, **span}
            for span in (unchanged_spans(teams, moves) if teams.aliases else [])
            for name in set(teams.parents_on(span["first_day"]).values())
        ],
    }
