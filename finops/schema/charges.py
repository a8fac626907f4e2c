"""The kinds of charge, with their columns and accounts. The YAML file of this name says what each field means."""

from pathlib import Path
from typing import Any, Literal

import msgspec

FOCUS_FIELDS = ("meter", "capacity", "model", "pool", "description", "month", "class", "hardware")


class CostColumn(msgspec.Struct, forbid_unknown_fields=True):
    title: str
    group: str
    description: str
    occasional: bool = False


class Account(msgspec.Struct, forbid_unknown_fields=True):
    label: str
    default: str


class Kind(msgspec.Struct, forbid_unknown_fields=True):
    cost_column: str
    account: str
    section: str
    label: str
    focus_description: str
    title: str = ""
    capacity: Literal["held", "idle", "unobserved"] | None = None
    hosting: Literal["self_hosted", "external"] | None = None
    nets_with: str | None = None
    tags_follow: Literal["pods", "runs", "requests", "bills", "serving", "pool", "calls", "base"] | None = None
    is_one_time: bool = False
    focus_class: Literal["Correction"] | None = None
    focus_resource: str | None = None


class _Declared(msgspec.Struct, forbid_unknown_fields=True):
    columns: dict[str, CostColumn]
    debit_accounts: dict[str, Account]
    parts: dict[str, Account]
    sections: dict[str, str]
    kinds: dict[str, Kind]

    def __post_init__(self) -> None:
        choices = {"cost_column": [*self.columns], "account": [*self.debit_accounts], "section": [*self.sections]}
        for name, kind in self.kinds.items():
            for field, allowed in choices.items():
                if getattr(kind, field) not in allowed:
                    raise ValueError(f"the {field} of {name} must be one of {', '.join(allowed)}")


_DECLARED = msgspec.yaml.decode(Path(__file__).with_name("charges.yaml").read_bytes(), type=_Declared)
COST_COLUMNS = _DECLARED.columns
DEBIT_ACCOUNTS = _DECLARED.debit_accounts
PARTS = _DECLARED.parts
SECTIONS = _DECLARED.sections
KINDS = _DECLARED.kinds


def kind_rows() -> list[dict[str, Any]]:
    """The table `charge_kind`. DuckDB's format() takes its arguments by position."""
    positions = {field: f"{{{position}}}" for position, field in enumerate(FOCUS_FIELDS)}
    return [
        {field: value for field, value in msgspec.structs.asdict(kind).items() if field not in ("label", "title")}
        | {"kind": name, "focus_description": kind.focus_description.format_map(positions)}
        for name, kind in KINDS.items()
    ]
