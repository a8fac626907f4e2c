"""Combines the keys of a what-if with the present ones, before either is validated.

Mappings are merged key by key, `null` removes a key, and anything else replaces the present value. Where the settings
have a list of entries, a single one that is written without brackets changes the entries of its name, or is added.
A single dated value is added to the present ones.
"""

from collections.abc import Collection
from datetime import date
from itertools import pairwise
from typing import Any

from finops.config.fields import Dated, KeyedError, as_list, nearest
from finops.config.rules import team_key
from finops.config.yaml_file import validated

Keys = tuple[str, ...]
Entry = dict[str, Any]

_NAMED = {("clusters",), ("gateways",), ("bills",), ("models",), ("external_models",), ("policy", "shared")}
_TERMS: dict[Keys, Keys] = {
    ("policy",): (),
    ("rate_card",): ("class", "labels"),
    ("reservations",): ("team", "class", "cluster"),
}
"""Entries that agree in these keys follow each other in time."""
_FIRST_WINS = {("teams", "rules"), ("rented",)}


class Merger:
    def __init__(self, empty: Collection[Keys], first: date, last: date) -> None:
        """The `empty` keys have no value, not even `null`. Terms are filled in for the days from `first` to `last`."""
        self._empty, self._first, self._last = empty, first, last
        self.removed: dict[Keys, bool] = {}
        """This has each key that is `null`, and whether there ever was something to remove."""
        self.new_names: dict[Keys, str] = {}
        """This has a hint for each name that is added, as it may be a present one that is misspelled."""

    def merged(self, present: Any, given: Any, keys: Keys = ()) -> Any:
        if not isinstance(given, dict):
            return given
        entries = [] if present is None else as_list(present)
        if keys in _FIRST_WINS:
            return entries if given in entries else [given, *entries]
        if keys in _NAMED:
            return self._with_entry(entries, given, keys)
        if keys in _TERMS:
            return self._with_terms(entries, given, keys)
        if entries and _is_step(given) and (_is_step(present) or not isinstance(present, dict)):
            steps = [one if isinstance(one, dict) else {"from": date.min, "value": one} for one in entries]
            return [*(step for step in steps if step.get("from") != given["from"]), given]
        if isinstance(present, dict):
            return self._by_key(present, given, keys)
        return self._by_key({}, given, keys) if len(keys) == 1 else given

    def _by_key(self, present: Entry, given: Entry, keys: Keys) -> Entry:
        result = dict(present)
        for key, value in given.items():
            place = (*keys, str(key))
            if value is None and place not in self._empty:
                self.removed[place] = self.removed.get(place, False) or key in present
                result.pop(key, None)
            elif value is None and not _may_be_empty(present, place):
                raise KeyedError(place, "has no value. Give one, or write null to remove the key")
            else:
                if key not in present and len(keys) == 1 and all(isinstance(one, dict) for one in present.values()):
                    self._note_new(place, place[-1], present)
                result[key] = self.merged(present.get(key), value, place)
        return result

    def _note_new(self, place: Keys, name: str, names: Collection[str]) -> None:
        if names:
            self.new_names[place] = f"There is no '{name}' so far. {nearest(name, map(str, names))}"

    def _with_entry(self, entries: list[Entry], given: Entry, keys: Keys) -> list[Entry]:
        names = [entry["name"] for entry in entries]
        if given.get("name") in names:
            return [self._by_key(one, given, keys) if one["name"] == given["name"] else one for one in entries]
        if "name" in given:
            self._note_new(keys, str(given["name"]), names)
        return [*entries, given]

    def _with_terms(self, entries: list[Entry], given: Entry, keys: Keys) -> list[Entry]:
        """The given terms apply between their own dates, or else always. The present ones are cut at those dates."""

        def name(entry: Entry) -> list[object]:
            return [team_key(str(entry.get(key))) if key == "team" else entry.get(key) or None for key in _TERMS[keys]]

        own = sorted(((_dates(one, keys), one) for one in entries if name(one) == name(given)), key=_start)
        wanted, pieces = _dates(given, keys), []
        cuts = {day for dates in [wanted, *(dates for dates, _ in own)] for day in (dates.since, dates.until)}
        for since, until in pairwise(sorted(cuts)):
            applying = [one for dates, one in own if dates.applies_on(since)]
            # Reservations add up. Of the other terms, those that began last count.
            applying = applying if keys == ("reservations",) else applying[-1:]
            if wanted.applies_on(since) and (applying or not own or (since <= self._last and self._first < until)):
                applying = [self._by_key(applying[-1] if applying else {}, _undated(given), keys)]
            pieces += [one | {"from": since, "until": until} for one in applying]
        at = next((at for at, one in enumerate(entries) if name(one) == name(given)), len(entries))
        return [*entries[:at], *pieces, *(one for one in entries[at:] if name(one) != name(given))]


def _may_be_empty(present: Entry, place: Keys) -> bool:
    """A team can be listed by its name alone. Digits are the rest of a number, for which there is a better message."""
    if place[-1] in present:
        return present[place[-1]] is None
    return place[:-1] == ("teams", "directory") or place[-1].isdigit()


def _is_step(value: object) -> bool:
    return isinstance(value, dict) and value.keys() == {"from", "value"}


def _undated(entry: Entry) -> Entry:
    return {key: value for key, value in entry.items() if key not in ("from", "until")}


def _dates(entry: Entry, keys: Keys) -> Dated:
    try:
        return validated({key: entry.get(key) for key in ("from", "until")}, Dated)
    except KeyedError as fault:
        raise KeyedError((*keys, *fault.steps), str(fault)) from None


def _start(entry: tuple[Dated, Entry]) -> date:
    return entry[0].since
