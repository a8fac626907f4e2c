"""Which of a month's rules a restatement would change, in the words of finops.yaml, and whom each can concern."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from difflib import SequenceMatcher
from typing import Any

from finops.closing.periods import RULES
from finops.common.days import day_ranges
from finops.config.fields import Dated, label_key
from finops.config.rates import rates_on
from finops.config.rules import ExternalModel, Model, SharedPool, TeamRule, team_key
from finops.config.settings import Settings

# The amount columns of team_cost, by what moves them.
_PODS = frozenset({"direct_cost"})
_HOSTED = frozenset({"self_hosted_token_cost", "serving_offset"})
_TOKENS = _HOSTED | {"external_token_cost"}
_RESERVED = frozenset({"reservation_cost"})
_IDLE = frozenset({"idle_share_cost"})
_SHARED = frozenset({"shared_cost"})
_BILLS = frozenset({"bill_cost"})
_TRUE_UPS = _BILLS | {"adjustment_cost"}
_SPREAD = _IDLE | _SHARED | _TRUE_UPS
_AFTER_PODS = _HOSTED | _RESERVED | _SPREAD


@dataclass(frozen=True)
class Reach:
    teams: frozenset[str] = frozenset()
    """Those whose names it turns into others, or theirs."""
    columns: frozenset[str] = frozenset()
    """The amounts of any team that it can move itself."""
    onward: frozenset[str] = _SPREAD
    """Those that can move with them: token prices follow pods, and spreads follow every team's base."""


_OF_PODS = Reach(columns=_PODS, onward=_AFTER_PODS)


@dataclass(frozen=True)
class RuleChange:
    place: str
    how: str
    reach: Reach

    def __str__(self) -> str:
        return f"{self.place}: {self.how}"


def rule_changes(old: Settings, new: Settings, days: Sequence[date]) -> list[RuleChange]:
    """Compares the rules as they apply on each day, so an edit that is dated outside these days is none."""
    found: dict[tuple[str, str], dict[date, Reach]] = defaultdict(dict)
    for key in RULES:
        for day in days:
            for change in _COMPARISONS[key](old, new, day):
                found[change.place, change.how][day] = change.reach
    return [
        RuleChange(
            place,
            how if len(reaches) == len(days) else f"{how} for {day_ranges(reaches)}",
            replace(reaches[min(reaches)], teams=frozenset().union(*(one.teams for one in reaches.values()))),
        )
        for (place, how), reaches in found.items()
    ]


def concerning(
    changes: Sequence[RuleChange], team: str, moved: Collection[str]
) -> tuple[list[RuleChange], list[RuleChange]]:
    """The changes that can have moved these amounts of a team: themselves, and by way of other amounts."""
    direct = [one for one in changes if team in one.reach.teams or one.reach.columns.intersection(moved)]
    indirect = [one for one in changes if one not in direct and one.reach.onward.intersection(moved)]
    # A name that is masked in the tables is none of those in the settings.
    return (direct, indirect) if direct or indirect else (list(changes), [])


def _differences(place: str, old: Any, new: Any, reach: Reach) -> Iterator[RuleChange]:
    if old == new:
        return
    if isinstance(old, dict) and isinstance(new, dict):
        for key in new | old:
            inner = place + key if key.startswith("[") else f"{place}.{key}"
            yield from _differences(inner, old.get(key), new.get(key), reach)
    elif old is None or new is None:
        yield RuleChange(place, "added" if old is None else "removed", reach)
    elif isinstance(old, list | dict) or isinstance(new, list | dict):
        yield RuleChange(place, "changed", reach)
    else:
        yield RuleChange(place, f"changed from {_written(old)} to {_written(new)}", reach)


def _written(value: object) -> str:
    return (
        str(value).lower() if isinstance(value, bool) else f"{value:.15g}" if isinstance(value, float) else str(value)
    )


def _content(entry: Dated) -> dict[str, Any]:
    return entry.model_dump(exclude={"since", "until"})


def _teams(old: Settings, new: Settings, day: date) -> Iterator[RuleChange]:
    both = old.teams, new.teams
    if label_key(old.teams.label) != label_key(new.teams.label):
        reach = replace(_OF_PODS, columns=_PODS | _BILLS)
        yield from _differences("teams.label", old.teams.label, new.teams.label, reach)
    anyone = Reach(columns=_PODS | _TOKENS | _BILLS, onward=_AFTER_PODS)
    yield from _differences("teams.only_listed", old.teams.only_listed, new.teams.only_listed, anyone)
    ends = [{team_key(name): team_key(team) for name, team in one.aliases_on(day).items()} for one in both]
    unlisted = ["__unowned__"] if any(one.only_listed for one in both) else []

    def by_name(place: str, before: dict[str, Any], after: dict[str, Any]) -> Iterator[RuleChange]:
        for name in after | before:
            teams = frozenset([*(end.get(name, name) for end in ends), *unlisted])
            yield from _differences(
                f"{place}.{name}", before.get(name), after.get(name), Reach(teams, onward=_AFTER_PODS)
            )

    aliases = (
        {
            team_key(name): next((team_key(entry.team) for entry in entries if entry.applies_on(day)), None)
            for name, entries in one.aliases.items()
        }
        for one in both
    )
    yield from by_name("teams.aliases", *aliases)
    if all(one.only_listed for one in both):
        yield from by_name("teams.directory", *(dict.fromkeys(map(team_key, one.directory), True) for one in both))
    # A restated month takes today's tree. That moves money only where a department has a reservation.
    was, now = ({f"{team}.parent": parent for team, parent in one.parents_on(day).items()} for one in both)
    reach = Reach(columns=_RESERVED) if new.reservations else Reach(onward=frozenset())
    yield from _differences("teams.directory", was, now, reach)
    for subject, reach in {"pod": _OF_PODS, "request": Reach(columns=_TOKENS), "bill": Reach(columns=_BILLS)}.items():
        rules = (
            {at: rule for at, rule in enumerate(one.rules) if rule.applies_on(day) and rule.subject == subject}
            for one in both
        )
        yield from (RuleChange(place, how, reach) for place, how in _team_rules(*rules))


def _team_rules(old: dict[int, TeamRule], new: dict[int, TeamRule]) -> Iterator[tuple[str, str]]:
    """Rules have no names, and one that is put in renumbers the rest. So they are matched by what they say."""
    was_said, now_said = [[repr(_content(rule)) for rule in rules.values()] for rules in (old, new)]
    steps = SequenceMatcher(None, was_said, now_said, autojunk=False).get_opcodes()
    edits = [step for step in steps if step[0] != "equal"]
    gone = [at for _, start, end, _, _ in edits for at in list(old)[start:end]]
    come = [at for _, _, _, start, end in edits for at in list(new)[start:end]]
    likenesses: list[tuple[str, Callable[[TeamRule], object]]] = [
        ("moved", _content),
        ("changed", TeamRule.conditions),
        ("changed", lambda rule: team_key(rule.team)),
    ]
    found: dict[int, str] = {}
    for how, likeness in likenesses:
        for at in (at for at in come if at not in found):
            if (was := next((one for one in gone if likeness(old[one]) == likeness(new[at])), None)) is not None:
                gone.remove(was)
                found[at] = how if old[was].team == new[at].team else f"team changed from {old[was].team}"
    yield from ((f"teams.rules[{at}] (team {new[at].team})", found.get(at, "added")) for at in come)
    yield from ((f"the former teams.rules[{at}] (team {old[at].team})", "removed") for at in gone)


def _named(
    place: str, lists: Iterable[Sequence[Model | ExternalModel | SharedPool]], day: date, reach: Reach
) -> Iterator[RuleChange]:
    old, new = ({f"[{one.name}]": _content(one) for one in entries if one.applies_on(day)} for entries in lists)
    yield from _differences(place, old, new, reach)
    # The first entry that matches wins.
    if [name for name in old if name in new] != [name for name in new if name in old]:
        yield RuleChange(place, "order changed", reach)


def _models(old: Settings, new: Settings, day: date) -> Iterator[RuleChange]:
    return _named("models", (old.models, new.models), day, Reach(columns=_TOKENS))


def _external_models(old: Settings, new: Settings, day: date) -> Iterator[RuleChange]:
    reach = Reach(columns=_TOKENS - _HOSTED, onward=_TRUE_UPS)
    return _named("external_models", (old.external_models, new.external_models), day, reach)


def _policy(old: Settings, new: Settings, day: date) -> Iterator[RuleChange]:
    was, now = old.policy_on(day), new.policy_on(day)
    idle = [f"{{owner: {one.idle.owner}}}" if one.idle.owner else one.idle.spread for one in (was, now)]
    only_idle = Reach(columns=_IDLE, onward=_TRUE_UPS)
    yield from _differences("policy.idle", idle[0], idle[1], only_idle)
    yield from _differences("policy.idle_scope", was.idle_scope, now.idle_scope, only_idle)
    yield from _differences("policy.rate", was.rate, now.rate, _OF_PODS)
    yield from _named("policy.shared", (was.shared, now.shared), day, Reach(columns=_SHARED))


def _rate_card(old: Settings, new: Settings, day: date) -> Iterator[RuleChange]:
    was, now = (
        {f"[{rate.node_class}]": rate.by_resource for rate in rates_on(one.rate_card, day)} for one in (old, new)
    )
    return _differences("rate_card", was, now, Reach(columns=_PODS | _RESERVED | _IDLE, onward=_AFTER_PODS))


def _reservations(old: Settings, new: Settings, day: date) -> Iterator[RuleChange]:
    def reserved(settings: Settings) -> dict[str, dict[str, float]]:
        found: dict[str, dict[str, float]] = defaultdict(lambda: {"gpus": 0.0})
        for one in (one for one in settings.reservations if one.applies_on(day)):
            found[f"[{', '.join(filter(None, [team_key(one.team), one.node_class, one.cluster]))}]"]["gpus"] += one.gpus
        return found

    return _differences("reservations", reserved(old), reserved(new), Reach(columns=_RESERVED))


def _bills(old: Settings, new: Settings, day: date) -> Iterator[RuleChange]:
    was, now = ({f"[{bill.name}]": bill.rules for bill in one.bills if bill.applies_on(day)} for one in (old, new))
    return _differences("bills", was, now, Reach(columns=_BILLS))


_COMPARISONS: dict[str, Callable[[Settings, Settings, date], Iterable[RuleChange]]] = {
    "teams": _teams,
    "models": _models,
    "external_models": _external_models,
    "policy": _policy,
    "rate_card": _rate_card,
    "reservations": _reservations,
    "bills": _bills,
}
