"""The published tables, columns and findings, each declared once in the YAML files beside this one.

The warehouse's types and comments, the FOCUS metadata and the reference pages in `docs/` all come from them.
"""

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from finops.schema.charges import COST_COLUMNS, KINDS
from finops.schema.vocabulary import Vocabulary

CUSTOM = "custom"
"""This schema of the warehouse has the tables that users define. They are not declared here."""

_UNUSED = "Always null."
_SEVERITIES = ("error", "warning", "info")
_TYPES = {
    "text": "VARCHAR",
    "json": "VARCHAR",
    "date": "DATE",
    "time": "TIMESTAMP WITH TIME ZONE",
    "flag": "BOOLEAN",
    "count": "BIGINT",
    "ratio": "DOUBLE",
    "quantity": "DECIMAL(20,6)",
    "tally": "DECIMAL(28,6)",
    "price": "DECIMAL(24,12)",
    "money": "DECIMAL(38,18)",
    "tags": "MAP(VARCHAR, VARCHAR)",
}


@dataclass(frozen=True)
class Column:
    name: str
    kind: str
    description: str
    since: str = "1.0"
    """For FOCUS columns, the first version that has it."""
    is_unused: bool = False
    is_deprecated: bool = False
    formerly: str = "null"
    """What it is, as SQL, in a stored copy from before it existed."""

    @property
    def sql_type(self) -> str:
        return _TYPES[self.kind]


@dataclass(frozen=True)
class Access:
    """Says who sees a table's rows besides admins. tables.yaml explains the fields."""

    owner: tuple[str, ...] = ()
    owned_on: tuple[str, ...] = ()
    is_for_everyone: bool = False
    excerpt: str = ""
    seen_by: str = ""

    @property
    def needs(self) -> list[tuple[str, str, str]]:
        """A viewer must have each of these: a team, by `day` or by `month`, on a date."""
        return [(team, "month" if on == "month" else "day", on) for team in self.owner for on in self.owned_on]


@dataclass(frozen=True)
class Table:
    name: str
    description: str
    key: list[str]
    columns: list[Column]
    access: Access = Access()

    @property
    def dated_by(self) -> str:
        """The column that says which month a row belongs to."""
        return self.key[0]


@dataclass(frozen=True)
class FindingCode:
    code: str
    severity: str
    meaning: str
    cure: str
    cure_for_jobs: str = ""
    """Where the cure under Slurm is more than another word."""

    def meaning_in(self, words: Vocabulary) -> str:
        return words(self.meaning)

    def cure_in(self, words: Vocabulary) -> str:
        if not (words.has_jobs and self.cure_for_jobs):
            return words(self.cure)
        return self.cure_for_jobs if words.is_jobs_only else f"{self.cure} For jobs: {self.cure_for_jobs}"


def _read(name: str) -> Any:
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    return yaml.load((Path(__file__).parent / name).read_text("utf-8"), loader)


@cache
def tables() -> dict[str, Table]:
    declared = _read("tables.yaml")
    meanings = declared["columns"] | {name: ["money", one.description] for name, one in COST_COLUMNS.items()}
    found = {}
    for name, table in declared["tables"].items():
        notes = table.get("notes", {})
        # A key that was added later is also listed under `columns`, so that the older columns keep their places.
        listed = [*(key for key in table["key"] if key not in table["columns"]), *table["columns"]]
        others = [one for one in COST_COLUMNS if one not in listed]
        names = [one for entry in listed for one in (others if entry == "COST_COLUMNS" else [entry])]
        formerly = table.get("formerly", {}) | dict.fromkeys(COST_COLUMNS, "0")
        columns = [
            Column(one, meanings[one][0], notes.get(one, meanings[one][1]), formerly=formerly.get(one, "null"))
            for one in names
        ]
        found[name] = Table(name, table["description"], table["key"], columns, _access(table))
    focus = _read("focus.yaml")
    columns = _focus_columns(focus["columns"])
    return found | {"focus": Table("focus", focus["description"], focus["key"], columns, _access(focus))}


def _access(table: dict[str, Any]) -> Access:
    written = table.get("owner", []), table.get("owned_on", table["key"][0])
    owner, on = ((one,) if isinstance(one, str) else tuple(one) for one in written)
    return Access(owner, on, table.get("audience") == "everyone", table.get("excerpt", ""), table.get("seen_by", ""))


def _focus_columns(declared: dict[str, list[str]]) -> list[Column]:
    return [
        Column(name, kind, (description or _UNUSED).replace("KINDS", ", ".join(KINDS)), since, not description)
        for name, (kind, since, description) in declared.items()
    ]


@cache
def export_columns(version: str) -> list[Column]:
    """Those of a FOCUS file: the version's own in alphabetical order, then ours."""
    focus, found = _read("focus.yaml"), []
    for column in _focus_columns(focus["columns"] | focus["export_columns"]):
        deprecated, removed = (at <= version for at in focus["removed"].get(column.name, ("never", "never")))
        if column.since <= version and not removed:
            found.append(replace(column, is_deprecated=deprecated))
    return sorted(found, key=lambda column: "x_" if column.name.startswith("x_") else column.name)


@cache
def finding_codes() -> list[FindingCode]:
    """The gravest come first. Each topic declares its own in a file."""
    topics = sorted(Path(__file__).with_name("findings").glob("*.yaml"))
    found = [FindingCode(code, **entry) for path in topics for code, entry in _read(f"findings/{path.name}").items()]
    return sorted(found, key=lambda one: _SEVERITIES.index(one.severity))
