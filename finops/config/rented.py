"""Declares the classes of nodes that are paid for by the hour, and the `rented` rules that find those nodes."""

from typing import Any

from pydantic import Field

from finops.config.amounts import Steps
from finops.config.fields import Dated, Globs, KeyedError, Text, check, label_key
from finops.config.node_shape import NodeShape

_KEYS_OF_OWNED_NODES = (
    "capex",
    "depreciation_years",
    "residual_value",
    "power_kw",
    "host_power_kw",
    "opex_per_year",
    "opex_per_month",
)


class RentedClass(NodeShape):
    price_per_hour: Steps
    """This is the price of one whole node."""
    provider: Text

    @classmethod
    def _expand(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        marker = "price_per_hour" if "price_per_hour" in data else "provider"
        for key in (key for key in _KEYS_OF_OWNED_NODES if key in data):
            raise KeyedError(
                key,
                f"is for owned or leased nodes, and `{marker}` is for rented ones, which cost only their rent. "
                "Remove one of them",
            )
        return data

    @check
    def _can_be_split(self) -> None:
        if self.gpus and not self.split:
            raise ValueError(
                "has GPUs, and nothing says what share of the rent they bear. "
                "Add a `split`, such as {gpu: 90, cpu: 6, ram: 4}"
            )


def is_rented(node_class: Any) -> bool:
    """The class may be a mapping as it was typed, or a validated model."""
    if isinstance(node_class, dict):
        return "price_per_hour" in node_class or "provider" in node_class
    return isinstance(node_class, RentedClass)


class RentedRule(Dated):
    """Every key that is given must match. Of the rules that match a node, the first counts."""

    cluster: Text
    node_class: Text = Field(alias="class")
    nodes: Globs | None = None
    labels: dict[Text, Globs] = {}

    @property
    def node_globs(self) -> list[str]:
        """Kubernetes names are lower case."""
        return [pattern.strip().lower() for pattern in self.nodes or ["*"]]

    @property
    def label_globs(self) -> list[tuple[str, list[str]]]:
        return sorted((label_key(key), globs) for key, globs in self.labels.items())

    @check
    def _selects_something(self) -> None:
        if not (self.nodes or self.labels):
            raise ValueError("does not say which nodes are rented. Add `nodes`, with '*' for all, or `labels`")
        for pattern in self.node_globs:
            if not pattern or "," in pattern or " " in pattern:
                raise KeyedError("nodes", f"'{pattern}' can be no node's name. Write several as [burst-*, spot-*]")
