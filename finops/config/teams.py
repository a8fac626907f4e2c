"""The `teams` of finops.yaml: their names, and the organisation's tree."""

from collections.abc import Callable, Mapping
from datetime import date
from typing import Annotated, Any, Generic, Self, TypeVar

from pydantic import AfterValidator, BeforeValidator, ValidationInfo, field_validator, model_validator

from finops.config.delivery import Address
from finops.config.fields import Dated, KeyedError, Number, Section, Text, as_list, nearest, repeated
from finops.config.portal import People
from finops.config.rules import Name, TeamRule, team_key
from finops.config.steps import Step, by_date, value_on

T = TypeVar("T")


class _EndingStep(Step[T | None], Generic[T]):
    """`value: null` ends the one before."""

    value: T | None = None

    @classmethod
    def _expand(cls, data: Any) -> Any:
        if not isinstance(data, dict) or (set(data) <= {"from"}):
            raise ValueError("takes one value, or dated ones as [{from: 2026-01-01, value: …}]")
        return data


def _as_steps(value: Any) -> Any:
    return as_list(value) if isinstance(value, list | dict) else [{"from": date.min, "value": value}]


DatedText = Annotated[list[_EndingStep[Text]], BeforeValidator(_as_steps), AfterValidator(by_date)]
DatedBudget = Annotated[list[_EndingStep[Number]], BeforeValidator(_as_steps), AfterValidator(by_date)]


class Alias(Dated):
    team: Name

    @classmethod
    def _expand(cls, data: Any) -> Any:
        return {"team": data} if isinstance(data, str) else data


class TeamEntry(Section):
    parent: DatedText = []
    cost_centre: DatedText = []
    recipients: Annotated[list[Address], BeforeValidator(as_list)] = []
    viewers: People = []
    budget_per_month: DatedBudget = []
    budget_per_year: DatedBudget = []

    @classmethod
    def _expand(cls, data: Any) -> Any:
        return {} if data is None else data


def _chain(name: str, links: Mapping[str, str]) -> list[str]:
    """The name and all that it leads to. In a circle, the last one is there twice."""
    found = [name]
    while found[-1] in links and found[-1] not in found[:-1]:
        found.append(links[found[-1]])
    return found


class Teams(Section):
    label: Text = "team"
    aliases: dict[Text, Annotated[list[Alias], BeforeValidator(as_list)]] = {}
    rules: list[TeamRule] = []
    directory: dict[Name, TeamEntry] = {}
    only_listed: bool = False

    def _alias_links(self, day: date) -> dict[str, str]:
        found = {name: [one.team for one in entries if one.applies_on(day)] for name, entries in self.aliases.items()}
        links = {team_key(name): team_key(teams[0]) for name, teams in found.items() if teams}
        return {name: team for name, team in links.items() if name != team}

    def _alias_chains(self, day: date) -> dict[str, list[str]]:
        """A month that was closed before aliases chained may have a circle. It was charged by the first step."""
        links = self._alias_links(day)
        chains = {name: _chain(name, links) for name in links}
        return {name: chain[:2] if repeated(chain) else chain for name, chain in chains.items()}

    def aliases_on(self, day: date) -> dict[str, str]:
        """Each alias as it is written, with the team at the end of its chain."""
        chains = self._alias_chains(day)
        applying = (name for name, entries in self.aliases.items() if any(one.applies_on(day) for one in entries))
        return {name: chains.get(team_key(name), [name])[-1] for name in applying}

    def directory_on(self, day: date) -> dict[str, TeamEntry]:
        """By the name that the tables use. A team without an entry is served by that of its nearest alias."""
        own, chains = {team_key(name): entry for name, entry in self.directory.items()}, self._alias_chains(day)
        aliased = sorted((name for name in own if name in chains), key=lambda name: -len(chains[name]))
        return {chains[name][-1]: own[name] for name in aliased} | own

    def parents_on(self, day: date) -> dict[str, str]:
        """A department that was merged hands its teams on to the one that it went into."""
        merged = {name: chain[-1] for name, chain in self._alias_chains(day).items()}
        written = {team: value_on(entry.parent, day) for team, entry in self.directory_on(day).items()}
        links = {team: team_key(parent) for team, parent in written.items() if parent}
        parents = {}
        for team, parent in links.items():
            # A team that took over its own department moves up.
            above = (merged.get(one, one) for one in _chain(parent, links) if merged.get(one) != team)
            if found := next(above, None):
                parents[team] = found
        return parents

    @property
    def has_departments(self) -> bool:
        return any(entry.parent for entry in self.directory.values())

    @field_validator("aliases", "directory")
    @classmethod
    def _each_team_once(cls, entries: dict[str, Any]) -> dict[str, Any]:
        if name := repeated(map(team_key, entries)):
            raise ValueError(f"'{name}' is there twice; team names ignore case. Keep one")
        return entries

    @model_validator(mode="after")
    def _has_list(self) -> Self:
        if self.only_listed and not self.directory:
            raise KeyedError("only_listed", "would leave every team unowned. List the teams in teams.directory")
        return self

    @model_validator(mode="after")
    def _parents_are_listed(self) -> Self:
        listed = set(map(team_key, self.directory))
        for team, entry in self.directory.items():
            for parent in (step.value for step in entry.parent):
                if parent and team_key(parent) not in listed:
                    problem = f"'{parent}' is not in teams.directory. Add it, or mend the name."
                    raise KeyedError(("directory", team, "parent"), f"{problem} {nearest(parent, listed)}")
        return self

    @model_validator(mode="after")
    def _has_no_circle(self, info: ValidationInfo) -> Self:
        if not (info.context or {}).get("is_frozen"):
            self._refuse_circle("aliases", self._alias_links, "Remove one of these aliases, or end it with `until`")
        if self.has_departments:
            cure = "Give one of them another parent, or none"
            cure += ". A parent that is an alias stands for its team" * bool(self.aliases)
            self._refuse_circle("directory", self.parents_on, cure)
        return self

    def _refuse_circle(self, key: str, links_on: Callable[[date], dict[str, str]], cure: str) -> None:
        changes = {day for entries in self.aliases.values() for one in entries for day in (one.since, one.until)}
        changes |= {step.since for entry in self.directory.values() for step in entry.parent}
        for day in sorted(changes - {date.max}):
            links = links_on(day)
            for chain in (_chain(name, links) for name in links):
                if chain[0] == chain[-1]:
                    written = next((name for name in getattr(self, key) if team_key(name) == chain[0]), chain[0])
                    when = "" if day == date.min else f" from {day}"
                    raise KeyedError((key, written), f"goes round in a circle{when}: {' → '.join(chain)}. {cure}")
