"""Applies the rule of access to the portal, whose every query reads its tables through `Visibility.rows_of`.

`sql/5_views/access` says who sees which team when, and `finops/schema/tables.yaml` whose each row is.
"""

import threading
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from http import HTTPStatus

import pyarrow as pa

from finops import schema
from finops.config.rules import team_key
from finops.config.settings import Settings
from finops.config.teams import chain
from finops.engine.database import Rows, quote_text
from finops.views.refusal import RefusalError
from finops.views.renames import alias_inputs, unchanged_spans
from finops.views.steps import SUMMED, Span
from finops.views.warehouse import Warehouse

_ACCESS = {name: table.access for name, table in schema.tables().items()}
_ACCESS |= {name: schema.Access(("team",), (dated_by,)) for name, dated_by in SUMMED.items()}
TEAM_TABLES = {name for name, access in _ACCESS.items() if len(access.owner) == 1}
"""Each row of these tables belongs to one team, which `rows_of` gives in the column `team`."""
FOR_ADMINS = "This is about all teams, so only admins may see it."
_KINDS = ("user:", "group:")
_GROUPS_SHOWN = 20
_TREE = pa.schema({"day": pa.date32(), "team": pa.string(), "ancestor": pa.string(), "depth": pa.int64()})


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

    @classmethod
    def typed(cls, names: Sequence[str]) -> "Identity | None":
        """Takes the values of --viewer. Without any, the local user sees everything."""
        users = [one.removeprefix("user:") for one in names if not one.startswith("group:")]
        groups = [one.removeprefix("group:") for one in names if not one.startswith("user:")]
        return cls.of(users or [""], groups) if names else None

    def is_among(self, people: Collection[str]) -> bool:
        return not self.names.isdisjoint(people)


class Grants:
    """Holds what `portal.admins` and the teams' `viewers` allow."""

    def __init__(self, settings: Settings) -> None:
        self._admins = settings.portal.admins if settings.portal else []
        teams = settings.teams
        with_entry = set(map(team_key, teams.directory))
        # An entry of the directory follows its team's dated aliases.
        listed: Rows = [
            {"viewer": name, "team": team, "is_in_own_entry": team in with_entry, **span}
            for span in unchanged_spans(teams)
            for team, entry in teams.directory_on(span["first_day"]).items()
            for name in entry.viewers
        ]
        self._teams = teams
        self._listed = {row["viewer"] for row in listed}
        self._inputs = alias_inputs(teams) | {"listed_viewer": listed}
        self._kept_spans, self._working = lru_cache(1)(self._spans), threading.Lock()

    def _spans(self, warehouse: Warehouse) -> Rows:
        with warehouse.apart() as engine:
            engine.provide_rows(self._inputs)
            return engine.read("access_span")

    def visibility(self, granted: frozenset[str] | None, warehouse: Warehouse) -> "Visibility":
        if granted is None:
            return Visibility()
        # It is worked out once for all viewers, who may all come at once.
        with self._working:
            spans = self._kept_spans(warehouse)
        seen: dict[str, dict[Span, set[str]]] = {"day": defaultdict(set), "month": defaultdict(set)}
        for row in spans:
            if row["viewer"] in granted:
                seen[row["step"]][row["first_day"], row["last_day"]].update(row["teams"])
        return Visibility(seen["day"], seen["month"])

    def teams_on(self, day: date, granted: frozenset[str], teams: Collection[str], warehouse: Warehouse) -> set[str]:
        """Returns those of the teams that the viewer sees on a day which the warehouse need not have yet."""
        parents = self._teams.parents_on(day)
        tree = [
            {"day": day, "team": team, "ancestor": name, "depth": depth}
            for team in teams
            for depth, name in enumerate(chain(team, parents))
        ]
        with warehouse.apart() as engine:
            engine.provide_rows(self._inputs)
            engine.provide_table(
                "access_stretch",
                f"select month_of(day) as month, day as first_day, day as last_day from (select date '{day}' as day)",
            )
            engine.execute("drop view if exists team_tree")
            engine.provide_arrow("team_tree", pa.Table.from_pylist(tree, _TREE))
            return {row["team"] for row in engine.read("team_access") if row["viewer"] in granted}

    def of(self, identity: Identity | None) -> frozenset[str] | None:
        """Returns the names by which teams list the viewer, or None for an admin or in a portal without sign-in."""
        if identity is None or identity.is_among(self._admins):
            return None
        if found := identity.names & self._listed:
            return found
        shown, more = ", ".join(identity.groups[:_GROUPS_SHOWN]), len(identity.groups) - _GROUPS_SHOWN
        arrived = f"These groups arrived with you: {shown}" + (f" and {more} more" if more > 0 else "")
        raise RefusalError(
            HTTPStatus.FORBIDDEN,
            f"No team lists you. You are signed in as {identity.user}. {arrived if shown else 'No groups arrived'}. "
            "Ask whoever runs finops to add you or your group to your team's `viewers` in finops.yaml.",
        )


@dataclass(frozen=True)
class Visibility:
    """Lists the teams that a viewer may see, by spans of days and of whole months. Both are None for an admin."""

    days: Mapping[Span, Collection[str]] | None = None
    months: Mapping[Span, Collection[str]] | None = None

    @property
    def sees_all(self) -> bool:
        return self.days is None

    @property
    def spans(self) -> set[Span]:
        return set(self.days or ())

    def rows_of(self, table: str, source: str) -> str:
        """Returns a query for the rows that the viewer may see."""
        access = _ACCESS.get(table, schema.Access())
        if table in TEAM_TABLES and access.owner != ("team",):
            source = f"select *, {access.owner[0]} as team from ({source})"
        if self.sees_all or access.is_for_everyone:
            return source
        if access.owner:
            return f"from ({source}) where {' and '.join(self._sees(*one) for one in access.needs)}"
        if access.excerpt:
            return access.excerpt.format(rows=source)
        raise RefusalError(HTTPStatus.FORBIDDEN, FOR_ADMINS)

    def _sees(self, team: str, step: str, on: str) -> str:
        conditions = [
            f"({team} in ({', '.join(map(quote_text, sorted(teams)))}) and {on} between '{first}' and '{last}')"
            for (first, last), teams in sorted(((self.days if step == "day" else self.months) or {}).items())
        ]
        return f"({' or '.join(conditions) or 'false'})"
