"""Finds the aliases that rename a team. Its viewers see it under each of its names, but not a team that it joined."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import date

from finops.common.days import DAY
from finops.config.rules import team_key
from finops.config.teams import Alias, Teams


@dataclass(frozen=True)
class TeamLife:
    """This is a row of team_life."""

    team: str
    first_day: date
    last_day: date


@dataclass(frozen=True, order=True)
class Rename:
    since: date
    """The tables have the new name from this day. A closed month can put it after the alias's `from`."""
    old: str
    new: str
    is_lasting: bool


def renames_of(teams: Teams, lives: Sequence[TeamLife]) -> tuple[Rename, ...]:
    """Returns the aliases that only rename a team, with the earliest first."""
    by_team = {one.team: one for one in lives}
    aliases = ((team_key(name), one) for name, entries in teams.aliases.items() for one in entries)
    return tuple(sorted(rename for old, alias in aliases for rename in _renames(teams, by_team, old, alias)))


def _renames(teams: Teams, lives: dict[str, TeamLife], old: str, alias: Alias) -> Iterator[Rename]:
    """An alias is a rename if nothing but the old name's cost has come under the new one."""
    last = lives[old].last_day if old in lives else date.max
    since = max(alias.since, last + DAY) if last < alias.until - DAY else alias.since
    # Without a day before it, nothing shows whether the new name was in use.
    if not any(one.first_day < since for one in lives.values()):
        return
    before, after = _targets(teams, since - DAY), _targets(teams, since)
    new = after[old]
    # A team that becomes an alias of a department is no rename, or its viewers would see the other teams in it.
    if new in teams.parents_on(since).values() and old not in teams.parents_on(since - DAY).values():
        return
    joining = {name for name, team in after.items() if team == new and before.get(name) != old}
    others = [lives[name] for name in (joining | {new}) - {old} if name in lives]
    if new != old and all(since <= one.first_day and one.last_day < alias.until for one in others):
        yield Rename(since, old, new, is_lasting=alias.until == date.max)


def _targets(teams: Teams, day: date) -> dict[str, str]:
    return {team_key(name): team_key(team) for name, team in teams.aliases_on(day).items()}


def names_of(teams: Collection[str], renames: Sequence[Rename], closed: Collection[str] = ()) -> set[str]:
    """Returns the teams with their earlier names, and with their later ones that are not `closed`."""
    names = set(teams)
    for one in renames:
        if one.old in names and one.new not in closed:
            names.add(one.new)
    for one in reversed(renames):
        if one.new in names and one.is_lasting:
            names.add(one.old)
    return names
