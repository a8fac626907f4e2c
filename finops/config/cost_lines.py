"""Declares the named lines of hardware.yaml. Each is a bare amount, or `{amount: ...}` with its terms."""

from collections.abc import Collection
from fnmatch import fnmatchcase
from typing import Annotated, Any, Literal

from pydantic import Field

from finops.config.amounts import Amount, LargeSums, Steps
from finops.config.fields import AtLeastOne, Day, Globs, KeyedError, PositiveNumber, Section, Text, check, nearest

Per = Literal["node", "gpu", "kw"]
_NO_COMMAS = "Inside {...} write numbers without commas, as 140000"


def _check_keys(line: dict[Any, Any], valid: Collection[str]) -> None:
    for key in map(str, line):
        if key[:1].isdigit():
            raise KeyedError(key, f"is the rest of a number. {_NO_COMMAS}")
        if key not in valid:
            raise KeyedError(key, f"unknown key '{key}'. {nearest(key, valid)}")
    if line.get("amount") is None:
        raise ValueError("has no amount. Write it as {amount: 9000, ...}")


class CapexLine(Amount):
    """A line without `years` and `from` is written off with the equipment that it belongs to."""

    per: Per | None = None
    years: PositiveNumber | None = None
    since: Day | None = Field(default=None, alias="from")
    nodes: Globs | None = None

    @classmethod
    def _expand(cls, data: Any) -> Any:
        if isinstance(data, Amount):
            return data.model_dump(by_alias=True)
        if not isinstance(data, dict) or ("value" in data and "amount" not in data):
            return super()._expand(data)
        _check_keys(data, ("amount", "per", "years", "from", "nodes"))
        amount = super()._expand(data["amount"])
        return {key: value for key, value in data.items() if key != "amount"} | amount

    @check
    def _has_sound_terms(self) -> None:
        if self.nodes and not self.since:
            raise KeyedError("nodes", "goes with `from`. Add that, or give a node's own price in the register's capex")
        if self.years and self.years > 100:
            raise KeyedError("years", "is the length of the line's life, such as 3. Give its first day as `from`")

    def covers(self, node: str) -> bool:
        return any(fnmatchcase(node, pattern.lower()) for pattern in self.nodes or ["*"])


class RunningCost(Section):
    amount: Steps
    per: Per | None = None

    @classmethod
    def _expand(cls, data: Any) -> Any:
        if data is None:
            raise ValueError(f"has no amount. {_NO_COMMAS}")
        if not isinstance(data, dict):
            return {"amount": data}
        if "amount" not in data and {"from", "value"} & set(data):
            terms = {key: value for key, value in data.items() if key in cls.model_fields}
            return terms | {"amount": {key: value for key, value in data.items() if key not in terms}}
        if "from" in data:
            raise KeyedError("from", "goes inside the amount. Write amount: [{from: 2026-01-01, value: 9000}]")
        _check_keys(data, cls.model_fields)
        return data


class Shared(Section):
    """This says which nodes of a site bear a cost, and by what weight. Without `by`, each bears the same."""

    by: Literal["node", "power", "gpus", "capex"] | None = None
    classes: AtLeastOne[Text] | None = None


class SiteCost(RunningCost, Shared):
    @check
    def _is_total_or_price(self) -> None:
        if self.per and self.by:
            raise KeyedError("by", "divides a total, and `per` gives the price of one unit. Remove one of them")


DatedAmount = Steps | RunningCost
CapexLines = Annotated[dict[str, CapexLine], LargeSums]
RunningCosts = Annotated[dict[str, RunningCost], LargeSums]
SiteCosts = Annotated[dict[str, SiteCost], LargeSums]
