"""What `sql/` holds: stages, relations, input tables and macros.

Each file is one query, and builds the relation of its own name, but for each inputs.sql, outputs.sql and *macros.sql.
An outputs.sql declares tables that queries fill. A query's header may say:

- `Streamed:` The query becomes a view, so that its rows are never all in memory.
- `Large:` On a large day its rows are kept in a scratch file, and not in memory.
- `Fills <table>.` Its rows are added to that declared table. A query fills the table of its own name without saying so.
- `Skipped without <relation>.` While that relation has no rows, the query adds none, and is not even planned.
- `Reads <relation>, <relation>.` Only a dynamic pivot needs this, since DuckDB does not show how it parses one.
"""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import msgspec

from finops.common.bundled import SQL_DIR
from finops.engine.parser import tables_in


class Stage(msgspec.Struct, forbid_unknown_fields=True):
    folder: str
    purpose: str
    inputs: dict[str, list[str]]
    """They are listed under where they come from."""
    outputs: list[str] = []


@dataclass(frozen=True)
class Relation:
    path: Path
    """It is relative to `sql/`."""
    sql: str
    """It is empty for a declared table that only other queries fill."""
    parts: tuple[str, ...] = ()
    """The queries of other names that fill it."""

    @property
    def is_streamed(self) -> bool:
        return "-- Streamed:" in self.sql

    @property
    def is_large(self) -> bool:
        return "-- Large:" in self.sql

    @cached_property
    def skipped_without(self) -> str | None:
        found = re.search(r"^--.*Skipped without (\w+)\.", self.sql, re.M)
        return found[1] if found else None

    @cached_property
    def fills(self) -> str | None:
        found = re.search(r"^--.*\bFills (\w+)\.", self.sql, re.M)
        return found[1] if found else None

    @cached_property
    def tables(self) -> list[str]:
        """Returns the relations and input tables that the query names."""
        stated = re.search(r"^--.*\bReads ([\w, ]+)\.$", self.sql, re.M)
        return stated[1].split(", ") if stated else tables_in(self.sql) if self.sql else []

    @property
    def reads(self) -> list[str]:
        """Returns all that may have to be built before it."""
        return list(dict.fromkeys(filter(None, [*self.tables, self.skipped_without, *self.parts])))


def calls_in(sql: str) -> set[str]:
    return set(re.findall(r"\b(\w++)\(", sql))


def _statements(pattern: str, paths: Iterable[Path]) -> dict[str, str]:
    text = "\n".join(_TEXTS[path] for path in paths)
    return {match[1]: match[0] for match in re.finditer(pattern, text, re.M | re.S)}


def _relations() -> dict[str, Relation]:
    others = {*_INPUTS, *_OUTPUTS, *_MACRO_FILES}
    queries = {path.stem: Relation(path, sql) for path, sql in _TEXTS.items() if path not in others}
    declared = {name: Relation(path, "") for path in _OUTPUTS for name in _statements(_TABLE, [path])}
    relations = declared | queries
    for name, query in queries.items():
        if table := query.fills:
            relations[table] = replace(relations[table], parts=(*relations[table].parts, name))
    return relations


_TABLE = r"^create table (\w+) \(.*?^\);"
_TEXTS = {path.relative_to(SQL_DIR): path.read_text("utf-8") for path in sorted(SQL_DIR.rglob("*.sql"))}
_INPUTS = [path for path in _TEXTS if path.name == "inputs.sql"]
_OUTPUTS = [path for path in _TEXTS if path.name == "outputs.sql"]
_MACRO_FILES = sorted((path for path in _TEXTS if path.stem.endswith("macros")), key=lambda path: len(path.parts))

STAGES = msgspec.yaml.decode((SQL_DIR / "stages.yaml").read_bytes(), type=dict[str, Stage])
INPUT_TABLES = _statements(_TABLE, _INPUTS)
OUTPUT_TABLES = _statements(_TABLE, _OUTPUTS)
RELATIONS = _relations()
MACROS = _statements(r"^create macro (\w+)\(.*?;$", _MACRO_FILES)
_MACRO_CALLS = {name: calls_in(sql) for name, sql in MACROS.items()}


def relations_of(stage: str) -> list[str]:
    return [name for name, relation in RELATIONS.items() if relation.path.parts[0] == STAGES[stage].folder]


def needed_for(names: Iterable[str], within: Collection[str]) -> list[str]:
    """Returns the relations, and all that they read in turn, as far as they are `within`."""
    found = [name for name in names if name in within]
    for name in found:
        found += [read for read in RELATIONS[name].reads if read in within and read not in found]
    return found


def macros_for(calls: Iterable[str]) -> list[str]:
    """Returns the macros among those functions and the macros that they call, each after those that it needs."""
    wanted = set(calls)
    for name in reversed(MACROS):
        if name in wanted:
            wanted |= _MACRO_CALLS[name]
    return [name for name in MACROS if name in wanted]
