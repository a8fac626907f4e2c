"""Decides who sees which rows. Every query of the portal reads its tables through `Visibility.rows_of`."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import lru_cache, partial
from http import HTTPStatus
from itertools import groupby, pairwise

from finops.common.days import DAY
from finops.config.rules import team_key
from finops.config.settings import Settings
from finops.config.teams import Teams
from finops.engine.database import quote_text
from finops.views.refusal import RefusalError
from finops.views.renames import Rename, TeamLife, names_of, renames_of
from finops.views.steps import SUMMED, Span
from finops.views.warehouse import Warehouse

Grant = tuple[str, Span]
"""A grant opens a team, and all teams below it, for a span of days."""

TEAM_TABLES = {
    **dict.fromkeys(("tagged_cost", "ledger", "workload_cost", "idle_cost", "token_cost", "anomalies"), "day"),
    **dict.fromkeys(("waste", "budget_status", "corrections", "correction_details"), "month"),
    # sums.py keeps these relations as tables.
    **SUMMED,
}
"""Each row of these tables belongs to one team. The value names the column that dates the row."""
FOR_ADMINS = "This is about all teams, so only admins may see it."
_ESTATE_TABLES = ("node_price", "periods")
_KINDS = ("user:", "group:")
_GROUPS_SHOWN = 20


@dataclass(frozen=True)
class Identity:
    user: str
    names: frozenset[str]
    """`admins` and `viewers` may list the user by any of these names."""

    @property
    def groups(self) -> tuple[str, ...]:
        """These are the groups that arrived with the user, in order."""
        return tuple(sorted(name.removeprefix("group:") for name in self.names if name.startswith("group:")))

    @classmethod
    def of(cls, users: Sequence[str], groups: Iterable[str]) -> "Identity":
        names = {f"user:{one}" for one in users} | {f"group:{one}" for one in groups}
        # A user who calls themselves group:finance is not that group.
        plain = {name for one in names if not (name := one.partition(":")[2]).startswith(_KINDS)}
        return cls(users[0], frozenset(names | plain))

    def is_among(self, people: Collection[str]) -> bool:
        return not self.names.isdisjoint(people)


class Grants:
    """Holds what `portal.admins` and the teams' `viewers` allow."""

    def __init__(self, settings: Settings) -> None:
        self._admins = settings.portal.admins if settings.portal else []
        self._by_name: dict[str, set[Grant]] = defaultdict(set)
        for span in _spans_between_alias_changes(settings.teams):
            for team, entry in settings.teams.directory_on(span[0]).items():
                for name in entry.viewers:
                    self._by_name[name].add((team, span))
        self._with_viewers = {team_key(name) for name, entry in settings.teams.directory.items() if entry.viewers}
        self.renames = lru_cache(1)(partial(renames_of, settings.teams))

    def visibility(self, granted: frozenset[Grant] | None, warehouse: Warehouse) -> "Visibility":
        renames = self.renames(_lives(warehouse))
        return _visibility(warehouse, granted and self.with_other_names(granted, renames), renames)

    def with_other_names(self, granted: frozenset[Grant], renames: Sequence[Rename]) -> frozenset[Grant]:
        """Adds the teams' earlier and later names. A new name with viewers of its own is closed to the old name's."""
        # A grant that begins with a merger does not open the team's past.
        listed = {team for team, (first, _) in granted if first == date.min}
        others = names_of(listed, renames, closed=self._with_viewers) - listed
        return granted | {(team, (date.min, date.max)) for team in others}

    def of(self, identity: Identity | None) -> frozenset[Grant] | None:
        """Returns None if the viewer may see everything. The identity is None only in a portal without sign-in."""
        if identity is None or identity.is_among(self._admins):
            return None
        if found := frozenset(grant for name in identity.names for grant in self._by_name.get(name, ())):
            return found
        shown, more = ", ".join(identity.groups[:_GROUPS_SHOWN]), len(identity.groups) - _GROUPS_SHOWN
        arrived = f"These groups arrived with you: {shown}" + (f" and {more} more" if more > 0 else "")
        raise RefusalError(
            HTTPStatus.FORBIDDEN,
            f"No team lists you. You are signed in as {identity.user}. {arrived if shown else 'No groups arrived'}. "
            "Ask whoever runs finops to add you or your group to your team's `viewers` in finops.yaml.",
        )


def _spans_between_alias_changes(teams: Teams) -> list[Span]:
    """An entry of the directory follows its team's dated aliases, so each span needs its own grants."""
    changes = {day for entries in teams.aliases.values() for one in entries for day in (one.since, one.until)}
    return [(first, end - DAY) for first, end in pairwise(sorted({date.min, *changes, date.max}))]


@dataclass(frozen=True)
class Visibility:
    """Lists the teams that a viewer may see, by spans of days and of whole months. Both are None for an admin."""

    days: Mapping[tuple[Span, ...], list[str]] | None = None
    months: Mapping[tuple[Span, ...], list[str]] | None = None

    @classmethod
    def of(cls, seen: Mapping[str, Collection[date]], days: Sequence[date]) -> "Visibility":
        """`seen` has the days on which each team may be seen. `days` has all days of the warehouse, in order."""
        by_day, by_month = defaultdict(list), defaultdict(list)
        months = sorted({day.replace(day=1) for day in days})
        for team, own in sorted(seen.items()):
            partly_hidden = {day.replace(day=1) for day in days if day not in own}
            by_day[_unbroken_spans(days, own)].append(team)
            by_month[_unbroken_spans(months, set(months) - partly_hidden)].append(team)
        return cls(by_day, by_month)

    @property
    def sees_all(self) -> bool:
        return self.days is None

    @property
    def spans(self) -> set[Span]:
        return {span for spans in self.days or () for span in spans}

    def rows_of(self, table: str, source: str) -> str:
        """Returns a query for the rows that the viewer may see. A table that is not named here is only for admins."""
        if table == "anomalies":
            source = f"select *, if(scope = 'team', name, null) as team from ({source})"
        if self.sees_all or table in _ESTATE_TABLES:
            return source
        if table in TEAM_TABLES:
            return f"from ({source}) where {self._sees('team', TEAM_TABLES[table])}"
        if table == "team_tree":
            return f"from ({source}) where {self._sees('team', 'day')} and {self._sees('ancestor', 'day')}"
        if table == "coverage":
            # A cluster, a gateway or a bill may bear a team's name, so its kind stands in for its name.
            return f"select day, kind, kind as source, status, share_seen from ({source})"
        if table == "findings":
            # Everyone may learn that a dimension is incomplete. The messages and amounts are about all teams.
            return f"select day, code, subject, '' as message from ({source}) where starts_with(code, 'dimension_')"
        raise RefusalError(HTTPStatus.FORBIDDEN, FOR_ADMINS)

    def _sees(self, team: str, dated_by: str) -> str:
        conditions = [
            f"({team} in ({', '.join(map(quote_text, teams))}) and {dated_by} between '{first}' and '{last}')"
            for spans, teams in ((self.days if dated_by == "day" else self.months) or {}).items()
            for first, last in spans
        ]
        return f"({' or '.join(conditions) or 'false'})"


def _unbroken_spans(whole: Sequence[date], part: Collection[date]) -> tuple[Span, ...]:
    runs = [list(run) for is_in, run in groupby(whole, lambda day: day in part) if is_in]
    return tuple((run[0], run[-1]) for run in runs)


@lru_cache(1)
def _lives(warehouse: Warehouse) -> tuple[TeamLife, ...]:
    return tuple(TeamLife(**row) for row in warehouse.unrestricted("from team_life"))


@lru_cache(1000)
def _visibility(warehouse: Warehouse, grants: frozenset[Grant] | None, renames: tuple[Rename, ...]) -> Visibility:
    if grants is None:
        return Visibility()
    seen: dict[str, set[date]] = defaultdict(set)
    for team, (first, last) in grants:
        seen[team].update(day for day in warehouse.days if first <= day <= last)
    above = " or ".join(
        f"(ancestor = {quote_text(team)} and day between '{first}' and '{last}')" for team, (first, last) in grants
    )
    for row in warehouse.unrestricted(f"select team, list(day) as days from team_tree where {above} group by team"):
        seen[row["team"]].update(row["days"])
    for one in renames:
        # A department sees a team's monthly rows only if it has each of the team's names on all days.
        before = {day for day in seen.get(one.old, ()) if day < one.since}
        after = {day for day in seen.get(one.new, ()) if day >= one.since and one.is_lasting}
        for team, days in ((one.new, before), (one.old, after)):
            if days:
                seen[team] |= days
    return Visibility.of(seen, warehouse.days)
