"""Finds the names that a viewer means. It looks only among those that the viewer may see."""

import re
from collections.abc import Sequence
from difflib import get_close_matches
from typing import NamedTuple

from finops.config.rules import team_key
from finops.views.keys import DEPARTMENT, KEYS, NONE, TEAM, WORKLOAD, Key
from finops.views.names import value_title
from finops.views.reader import Reader

_MOST_USUAL, _MOST_COMPARED, _MOST_OFFERED = 250, 20_000, 5


class Miss(NamedTuple):
    """A value of a filter that nothing has, with the names that are like it."""

    key: Key
    nearest: tuple[str, ...]


def usual_names(reader: Reader, keys: Sequence[Key] = KEYS, most: int = _MOST_USUAL) -> dict[Key, list[str]]:
    """Returns each key's values, with the dearest of all time first. So their order does not depend on the page."""
    own = [key for key in keys if key != DEPARTMENT]
    names = ", ".join(f"coalesce({key.sql}, '{NONE}')" for key in own or [TEAM])
    query = f"""
        select number, list(name order by cost desc, name)[:{most}] as names
        from (
            select number, name, abs(sum(cost)) as cost
            from (
                select unnest(names) as name, generate_subscripts(names, 1) - 1 as number, cost
                from (select [{names}] as names, sum(cost) as cost from tagged_cost group by {names})
            )
            group by all
        )
        group by number
    """
    found = {row["number"]: row["names"] for row in reader.within().rows(query)} if own else {}
    usual = {key: found.get(at, []) for at, key in enumerate(own)}
    return {key: usual.get(key, [*reader.departments, NONE]) for key in keys}


def meant(key: Key, typed: str, reader: Reader) -> list[str | Miss]:
    """Capitals and separators do not count, a title stands for its value, and commas divide several names."""
    whole = _one(key, typed, reader)
    if isinstance(whole, str) or "," not in typed:
        return [whole]
    return [_one(key, part.strip(), reader) for part in typed.split(",") if part.strip()] or [whole]


def _one(key: Key, typed: str, reader: Reader) -> str | Miss:
    spellings = (typed, team_key(typed.strip())) if key in (TEAM, DEPARTMENT) else (typed,)
    if known := next((one for one in spellings if reader.knows(key, one)), None):
        return known
    # A statement puts the namespace before a workload.
    if key == WORKLOAD and "/" in typed and reader.knows(key, alone := typed.rpartition("/")[2]):
        return Miss(key, (alone,))
    names = [*usual_names(reader, [key], _MOST_COMPARED)[key], *(reader.teams if key == TEAM else ())]
    alike: dict[str, dict[str, None]] = {}
    for name in names:
        for spelling in (name, value_title(key, name, reader.warehouse.say)):
            alike.setdefault(_plain(spelling), {})[name] = None
    wanted = _plain(typed)
    if len(alike.get(wanted, ())) == 1:
        return next(iter(alike[wanted]))
    # A name that is much nearer than all others is the only one offered.
    near = get_close_matches(wanted, alike, _MOST_OFFERED, 0.9) or get_close_matches(wanted, alike, _MOST_OFFERED, 0.7)
    near += [one for one in alike if wanted[1:] and wanted in one]
    return Miss(key, tuple(dict.fromkeys(name for one in near for name in alike[one]))[:_MOST_OFFERED])


def _plain(name: str) -> str:
    return re.sub(r"[\s_.,-]+", "", team_key(name))
