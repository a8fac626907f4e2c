"""Lists the rules that a restatement or a what-if changes, in the words of finops.yaml, and whom each can affect."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from difflib import SequenceMatcher
from typing import Any

from finops.closing.periods import RULES
from finops.common.days import day_ranges
from finops.config.fields import Dated, label_key
from finops.config.rates import all_rates_on, level_rates_on
from finops.config.rules import ExternalModel, Model, SharedPool, TeamRule, team_key
from finops.config.settings import Settings

# These sets group the amount columns of team_cost by what changes them.
_PODS = frozenset({"direct_cost"})
_HOSTED = frozenset({"self_hosted_token_cost", "serving_offset"})
_TOKENS = _HOSTED | {"external_token_cost"}
_RESERVED = frozenset({"reservation_cost"})
_IDLE = frozenset({"idle_share_cost"})
_SHARED = frozenset({"shared_cost"})
_WAIVED = frozenset({"waived_cost"})
_BILLS = frozenset({"bill_cost"})
_SERVICES = frozenset({"service_cost"})
_TRUE_UPS = _BILLS | {"adjustment_cost"}
SPREAD = _IDLE | _SHARED | _TRUE_UPS
_FOLLOWS_PODS = _HOSTED | _RESERVED | _WAIVED | SPREAD


@dataclass(frozen=True)
class Effect:
    teams: frozenset[str] = frozenset()
    """The change renames these teams, or gives their names to others."""
    columns: frozenset[str] = frozenset()
    """The change can directly move these amounts, for any team."""
    indirect_columns: frozenset[str] = SPREAD
    """These amounts can move as a result: token prices follow pods, and spreads follow every team's base."""


_ON_PODS = Effect(columns=_PODS, indirect_columns=_FOLLOWS_PODS)


@dataclass(frozen=True)
class RuleChange:
    place: str
    how: str
    effect: Effect

    def __str__(self) -> str:
        return f"{self.place}: {self.how}"


def rule_changes(old: Settings, new: Settings, days: Sequence[date]) -> list[RuleChange]:
    """Compares the rules as they apply on each day, so an edit that is dated outside these days is left out."""
    return changes_by_day(dict.fromkeys(days, (old, new)))


def changes_by_day(days: Mapping[date, tuple[Settings, Settings]], keys: Iterable[str] = RULES) -> list[RuleChange]:
    """Takes each day's old and new settings."""
    found: dict[tuple[str, str], dict[date, Effect]] = defaultdict(dict)
    for key in keys:
        for day, (old, new) in days.items():
            for change in _COMPARISONS[key](old, new, day):
                found[change.place, change.how][day] = change.effect
    return [
        RuleChange(
            place,
            how if len(effects) == len(days) else f"{how} for {day_ranges(effects)}",
            replace(effects[min(effects)], teams=frozenset().union(*(one.teams for one in effects.values()))),
        )
        for (place, how), effects in found.items()
    ]


def concerning(
    changes: Sequence[RuleChange], team: str, moved: Collection[str]
) -> tuple[list[RuleChange], list[RuleChange]]:
    """Returns the changes that can have moved these amounts of a team directly, and those that can have indirectly."""
    direct = [one for one in changes if team in one.effect.teams or one.effect.columns.intersection(moved)]
    indirect = [one for one in changes if one not in direct and one.effect.indirect_columns.intersection(moved)]
    # A masked name matches no name in the settings, so any change may concern that team.
    return (direct, indirect) if direct or indirect else (list(changes), [])


def differences(place: str, old: Any, new: Any, effect: Effect) -> Iterator[RuleChange]:
    if old == new:
        return
    if isinstance(old, dict) and isinstance(new, dict):
        for key in new | old:
            inner = place + key if key[:1] in ("", "[") else f"{place}.{key}"
            yield from differences(inner, old.get(key), new.get(key), effect)
    elif old is None or new is None:
        yield RuleChange(place, "added" if old is None else "removed", effect)
    elif isinstance(old, list | dict) or isinstance(new, list | dict):
        yield RuleChange(place, "changed", effect)
    else:
        yield RuleChange(place, f"changed from {_as_yaml(old)} to {_as_yaml(new)}", effect)


def _as_yaml(value: object) -> str:
    return (
        str(value).lower() if isinstance(value, bool) else f"{value:.15g}" if isinstance(value, float) else str(value)
    )


def _content(entry: Dated) -> dict[str, Any]:
    return entry.model_dump(exclude={"since", "until", "target"})


def _teams(old: Settings, new: Settings, day: date) -> Iterator[RuleChange]:
    both = old.teams, new.teams
    if label_key(old.teams.label) != label_key(new.teams.label):
        effect = replace(_ON_PODS, columns=_PODS | _BILLS | _SERVICES)
        yield from differences("teams.label", old.teams.label, new.teams.label, effect)
    on_any_team = Effect(columns=_PODS | _TOKENS | _BILLS | _SERVICES, indirect_columns=_FOLLOWS_PODS)
    yield from differences("teams.only_listed", old.teams.only_listed, new.teams.only_listed, on_any_team)
    final_names = [{team_key(name): team_key(team) for name, team in one.aliases_on(day).items()} for one in both]
    unlisted = ["__unowned__"] if any(one.only_listed for one in both) else []

    def by_name(place: str, before: dict[str, Any], after: dict[str, Any]) -> Iterator[RuleChange]:
        for name in after | before:
            teams = frozenset([*(names.get(name, name) for names in final_names), *unlisted])
            yield from differences(
                f"{place}.{name}", before.get(name), after.get(name), Effect(teams, indirect_columns=_FOLLOWS_PODS)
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
    effect = Effect(columns=_RESERVED) if new.reservations else Effect(indirect_columns=frozenset())
    yield from differences("teams.directory", was, now, effect)
    for subject, effect in {
        "pod": replace(_ON_PODS, columns=_PODS | _SERVICES),
        "request": Effect(columns=_TOKENS),
        "bill": Effect(columns=_BILLS),
        "reading": Effect(columns=_SERVICES),
    }.items():
        rules = (
            {at: rule for at, rule in enumerate(one.rules) if rule.applies_on(day) and rule.subject == subject}
            for one in both
        )
        yield from (RuleChange(place, how, effect) for place, how in _team_rules(*rules))


def _team_rules(old: dict[int, TeamRule], new: dict[int, TeamRule]) -> Iterator[tuple[str, str]]:
    """Rules have no names, and a new one renumbers the rest. So they are matched by what they say."""
    was_said, now_said = [[repr(_content(rule)) for rule in rules.values()] for rules in (old, new)]
    steps = SequenceMatcher(None, was_said, now_said, autojunk=False).get_opcodes()
    edits = [step for step in steps if step[0] != "equal"]
    removed = [at for _, start, end, _, _ in edits for at in list(old)[start:end]]
    added = [at for _, _, _, start, end in edits for at in list(new)[start:end]]
    matches: list[tuple[str, Callable[[TeamRule], object]]] = [
        ("moved", _content),
        ("changed", TeamRule.conditions),
        ("changed", lambda rule: team_key(rule.team)),
    ]
    found: dict[int, str] = {}
    for how, compared in matches:
        for at in (at for at in added if at not in found):
            if (was := next((one for one in removed if compared(old[one]) == compared(new[at])), None)) is not None:
                removed.remove(was)
                found[at] = how if old[was].team == new[at].team else f"team changed from {old[was].team}"
    yield from ((f"teams.rules[{at}] (team {new[at].team})", found.get(at, "added")) for at in added)
    yield from ((f"the former teams.rules[{at}] (team {old[at].team})", "removed") for at in removed)


def _named_entries(
    place: str, lists: Iterable[Sequence[Model | ExternalModel | SharedPool]], day: date, effect: Effect
) -> Iterator[RuleChange]:
    old, new = ({f"[{one.name}]": _content(one) for one in entries if one.applies_on(day)} for entries in lists)
    yield from differences(place, old, new, effect)
    yield from _reordered(place, list(old), list(new), effect)


def _reordered(place: str, old: list[str], new: list[str], effect: Effect) -> Iterator[RuleChange]:
    """The first entry that matches wins."""
    if [name for name in old if name in new] != [name for name in new if name in old]:
        yield RuleChange(place, "order changed", effect)


def _models(old: Settings, new: Settings, day: date) -> Iterator[RuleChange]:
    return _named_entries("models", (old.models, new.models), day, Effect(columns=_TOKENS | _WAIVED))


def _external_models(old: Settings, new: Settings, day: date) -> Iterator[RuleChange]:
    effect = Effect(columns=_TOKENS - _HOSTED, indirect_columns=_TRUE_UPS)
    return _named_entries("external_models", (old.external_models, new.external_models), day, effect)


def _policy(old: Settings, new: Settings, day: date) -> Iterator[RuleChange]:
    was, now = old.policy_on(day), new.policy_on(day)
    idle = [f"{{owner: {one.idle.owner}}}" if one.idle.owner else one.idle.spread for one in (was, now)]
    only_idle = Effect(columns=_IDLE, indirect_columns=_TRUE_UPS)
    yield from differences("policy.idle", idle[0], idle[1], only_idle)
    yield from differences("policy.idle_scope", was.idle_scope, now.idle_scope, only_idle)
    yield from differences("policy.rate", was.rate, now.rate, _ON_PODS)
    waived = (", ".join(sorted(set(one.waive))) or "nothing" for one in (was, now))
    yield from differences("policy.waive", next(waived), next(waived), Effect(columns=_WAIVED))
    yield from _named_entries("policy.shared", (was.shared, now.shared), day, Effect(columns=_SHARED | _WAIVED))


def _rate_card(old: Settings, new: Settings, day: date) -> Iterator[RuleChange]:
    was, now = ({f"[{rate.name}]": rate.by_resource for rate in all_rates_on(one.rate_card, day)} for one in (old, new))
    effect = Effect(columns=_PODS | _RESERVED | _IDLE, indirect_columns=_FOLLOWS_PODS)
    yield from differences("rate_card", was, now, effect)
    before, after = ([rate.name for rate in level_rates_on(one.rate_card, day)] for one in (old, new))
    yield from _reordered("rate_card", before, after, effect)


def _reservations(old: Settings, new: Settings, day: date) -> Iterator[RuleChange]:
    def reserved(settings: Settings) -> dict[str, dict[str, float]]:
        found: dict[str, dict[str, float]] = defaultdict(lambda: {"gpus": 0.0})
        for one in (one for one in settings.reservations if one.applies_on(day)):
            found[f"[{', '.join(filter(None, [team_key(one.team), one.node_class, one.cluster]))}]"]["gpus"] += one.gpus
        return found

    return differences("reservations", reserved(old), reserved(new), Effect(columns=_RESERVED))


def _bills(old: Settings, new: Settings, day: date) -> Iterator[RuleChange]:
    was, now = ({f"[{bill.name}]": bill.rules for bill in one.bills if bill.applies_on(day)} for one in (old, new))
    return differences("bills", was, now, Effect(columns=_BILLS))


_COMPARISONS: dict[str, Callable[[Settings, Settings, date], Iterable[RuleChange]]] = {
    "teams": _teams,
    "models": _models,
    "external_models": _external_models,
    "policy": _policy,
    "rate_card": _rate_card,
    "reservations": _reservations,
    "bills": _bills,
}
