"""Declares the `teams` of finops.yaml, with their names and the organisation's tree."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from datetime import date
from typing import Annotated, Any, Generic, Self, TypeVar

from pydantic import AfterValidator, BeforeValidator, ValidationInfo, field_validator, model_validator

from finops.config.delivery import Address
from finops.config.fields import Dated, KeyedError, Number, OneOrMany, Section, Text, check, nearest, repeated
from finops.config.portal import People
from finops.config.rules import Name, TeamRule, team_key
from finops.config.steps import Step, as_steps, by_date, value_on

T = TypeVar("T")


class _EndingStep(Step[T | None], Generic[T]):
    """A step with `value: null` ends the step before it."""

    value: T | None = None

    @classmethod
    def _expand(cls, data: Any) -> Any:
        if not isinstance(data, dict) or (set(data) <= {"from"}):
            raise ValueError("takes one value, or dated ones as [{from: 2026-01-01, value: …}]")
        return data


DatedText = Annotated[list[_EndingStep[Text]], BeforeValidator(as_steps), AfterValidator(by_date)]
DatedBudget = Annotated[list[_EndingStep[Number]], BeforeValidator(as_steps), AfterValidator(by_date)]


class Alias(Dated):
    team: Name

    @classmethod
    def _expand(cls, data: Any) -> Any:
        return {"team": data} if isinstance(data, str) else data


class TeamEntry(Section):
    parent: DatedText = []
    cost_centre: DatedText = []
    recipients: OneOrMany[Address] = []
    viewers: People = []
    budget_per_month: DatedBudget = []
    budget_per_year: DatedBudget = []

    @classmethod
    def _expand(cls, data: Any) -> Any:
        return {} if data is None else data


def chain(name: str, links: Mapping[str, str]) -> list[str]:
    """Follows the links from a name, and returns each name on the way. In a circle, the last one is there twice."""
    found = [name]
    while found[-1] in links and found[-1] not in found[:-1]:
        found.append(links[found[-1]])
    return found


class Teams(Section):
    label: Text = "team"
    aliases: dict[Text, OneOrMany[Alias]] = {}
    rules: list[TeamRule] = []
    directory: dict[Name, TeamEntry] = {}
    only_listed: bool = False

    def _alias_links(self, day: date) -> dict[str, str]:
        found = {name: [one.team for one in entries if one.applies_on(day)] for name, entries in self.aliases.items()}
        links = {team_key(name): team_key(teams[0]) for name, teams in found.items() if teams}
        return {name: team for name, team in links.items() if name != team}

    def alias_chains(self, day: date) -> dict[str, list[str]]:
        """Follows each alias to its team. A closed month may have a circle, in which only the first step counts."""
        links = self._alias_links(day)
        chains = {name: chain(name, links) for name in links}
        return {name: names[:2] if repeated(names) else names for name, names in chains.items()}

    def aliases_on(self, day: date) -> dict[str, str]:
        """Maps each alias, as it is written, to the team at the end of its chain."""
        chains = self.alias_chains(day)
        applying = (name for name, entries in self.aliases.items() if any(one.applies_on(day) for one in entries))
        return {name: chains.get(team_key(name), [name])[-1] for name in applying}

    def renames_after(self, day: date) -> dict[str, str]:
        """Maps each team of the day to the name that it will take, if that may still be the same team.

        It is not the same if both names have an entry in the directory, or if the team goes into a department. Of
        several later names, the first that has an entry counts, or else the next one.
        """
        starts = sorted({one.since for entries in self.aliases.values() for one in entries if one.since > day})
        aliases, directory = self.alias_chains(day), self.directory_on(day)
        departments = set(self.parents_on(day).values()) if starts else set()
        later: dict[str, list[str]] = defaultdict(list)
        for start in starts:
            for name, names in self.alias_chains(start).items():
                if name not in aliases:
                    later[name].append(names[-1])
        return {
            name: names[0] if name in directory else next((one for one in names if one in directory), names[0])
            for name, names in later.items()
            if (name not in directory or names[0] not in directory) and names[0] not in departments
        }

    def directory_on(self, day: date) -> dict[str, TeamEntry]:
        """Returns the entries by the names that the tables use. A team without one takes its nearest aliases'."""
        own = self._own_entries
        nearest_aliases: dict[str, list[str]] = defaultdict(list)
        for name, names in sorted(self.alias_chains(day).items(), key=lambda alias: -len(alias[1])):
            if name in own and not any(one in own for one in names[1:]):
                nearest_aliases[names[-1]].append(name)
        return {
            team: self._merged_entry(names, day) if names[1:] else own[names[0]]
            for team, names in nearest_aliases.items()
        } | own

    def merged_with_department(self, day: date) -> set[str]:
        """Returns the aliases that lead to the same team as a department above them, which includes their budgets."""
        ends = {name: names[-1] for name, names in self.alias_chains(day).items()}
        parents = self._written_parents(day)
        return {name for name in ends if ends[name] in (ends.get(one, one) for one in chain(name, parents)[1:])}

    @property
    def _own_entries(self) -> dict[str, TeamEntry]:
        return {team_key(name): entry for name, entry in self.directory.items()}

    def _written_parents(self, day: date) -> dict[str, str]:
        written = {team: value_on(entry.parent, day) for team, entry in self._own_entries.items()}
        return {team: team_key(parent) for team, parent in written.items() if parent}

    def _merged_entry(self, names: list[str], day: date) -> TeamEntry:
        """Teams that merge bring their budgets, and keep only the department and the cost centre that they share."""
        own, parents, within = self._own_entries, self._written_parents(day), self.merged_with_department(day)
        names = [name for name in names if name not in within] or names
        entries = [own[name] for name in names]
        if len(entries) == 1:
            return entries[0]
        lines = [chain(name, parents)[1:] for name in names]
        centres = {value_on(entry.cost_centre, day) for entry in entries}
        values: dict[str, Any] = {
            "parent": next((one for one in lines[0] if all(one in line for line in lines)), None),
            "cost_centre": centres.pop() if len(centres) == 1 else None,
        }
        for field in ("budget_per_month", "budget_per_year"):
            budgets = [one for entry in entries if (one := value_on(getattr(entry, field), day)) is not None]
            values[field] = sum(budgets) if budgets else None
        steps = {field: [_EndingStep.model_construct(since=date.min, value=value)] for field, value in values.items()}
        return entries[-1].model_copy(update=steps)

    def parents_on(self, day: date) -> dict[str, str]:
        """A department that was merged hands its teams on to the one that it went into."""
        merged = {name: names[-1] for name, names in self.alias_chains(day).items()}
        written = {team: value_on(entry.parent, day) for team, entry in self.directory_on(day).items()}
        links = {team: team_key(parent) for team, parent in written.items() if parent}
        parents = {}
        for team, parent in links.items():
            # A team that took over its own department moves up.
            above = (merged.get(one, one) for one in chain(parent, links) if merged.get(one) != team)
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

    @check
    def _has_list(self) -> None:
        if self.only_listed and not self.directory:
            raise KeyedError("only_listed", "would leave every team unowned. List the teams in teams.directory")

    @check
    def _parents_are_listed(self) -> None:
        listed = set(map(team_key, self.directory))
        for team, entry in self.directory.items():
            for parent in (step.value for step in entry.parent):
                if parent and team_key(parent) not in listed:
                    problem = f"'{parent}' is not in teams.directory. Add it, or mend the name."
                    raise KeyedError(("directory", team, "parent"), f"{problem} {nearest(parent, listed)}")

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
            for names in (chain(name, links) for name in links):
                if names[0] == names[-1]:
                    written = next((name for name in getattr(self, key) if team_key(name) == names[0]), names[0])
                    when = "" if day == date.min else f" from {day}"
                    raise KeyedError((key, written), f"goes round in a circle{when}: {' → '.join(names)}. {cure}")
