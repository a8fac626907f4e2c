"""Declares the team rules, `models` and `policy` of finops.yaml, which say who pays."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator

from finops.config.fields import (
    AtLeastOne,
    Currency,
    Dated,
    Globs,
    KeyedError,
    Number,
    OneOrMany,
    PositiveNumber,
    Section,
    Text,
    check,
    folded,
    label_key,
)
from finops.config.sources import MetricLabel

Condition = tuple[str, str | None, list[str]]
"""A condition has a field, a key if the field is a label or a tag, and the globs of which one must match."""


def team_key(name: str) -> str:
    """Spells a team's name as the tables do."""
    return folded(name)


def not_reserved(name: str) -> str:
    if name.lower() in ("__idle__", "__unobserved__", "__recovery__", "__waived__", "__unmapped__", "__none__"):
        raise ValueError(f"'{name}' is reserved. Choose another name")
    return name


Name = Annotated[Text, AfterValidator(not_reserved)]


def _conditions(section: Section, fields: tuple[str, ...]) -> list[Condition]:
    return [(field, None, globs) for field in fields if (globs := getattr(section, field))]


class Selector(Section):
    """Every key that is given must match."""

    def conditions(self) -> list[Condition]:
        raise NotImplementedError

    @check
    def _selects_something(self) -> None:
        if not self.conditions():
            raise ValueError("says nothing about what it selects. Add a key to match, with '*' for everything")


class PodSelector(Selector):
    cluster: Globs | None = None
    namespace: Globs | None = None
    workload: Globs | None = None
    account: Globs | None = None
    partition: Globs | None = None
    qos: Globs | None = None
    wckey: Globs | None = None
    labels: dict[str, Globs] = {}

    def conditions(self) -> list[Condition]:
        labels: list[Condition] = [("label", label_key(key), globs) for key, globs in self.labels.items()]
        labels += [("label", key, globs) for key, _, globs in _conditions(self, ("partition", "qos", "wckey"))]
        return _conditions(self, ("cluster", "namespace", "workload", "account")) + labels


class RequestSelector(Selector):
    gateway: Globs | None = None
    model_id: Globs | None = None
    api_base_host: Globs | None = None
    model: Globs | None = None

    def conditions(self) -> list[Condition]:
        return _conditions(self, ("gateway", "model_id", "api_base_host", "model"))


Requests = AtLeastOne[RequestSelector]
"""A request is selected if any selector matches."""


class BillSelector(Selector):
    provider: Globs | None = None
    service: Globs | None = None
    sub_account: Globs | None = None
    category: Globs | None = None
    resource: Globs | None = None
    line_item: Globs | None = None
    bill_tags: dict[str, Globs] = {}

    def conditions(self) -> list[Condition]:
        tags: list[Condition] = [("bill_tag", key, globs) for key, globs in self.bill_tags.items()]
        return _conditions(self, ("provider", "service", "sub_account", "category", "resource", "line_item")) + tags


class BookTo(Section):
    cluster: Text
    namespace: Text


class TeamRule(PodSelector, BillSelector, Dated):
    team: Name
    bill: Globs | None = None
    gateway_team: Globs | None = None
    gateway_tag: Globs | None = None
    meter: Globs | None = None
    meter_team: Globs | None = None
    book_to: BookTo | None = None

    @property
    def subject(self) -> str:
        return next(iter(self._by_subject()))

    def conditions(self) -> list[Condition]:
        return [one for conditions in self._by_subject().values() for one in conditions]

    def _by_subject(self) -> dict[str, list[Condition]]:
        found = {
            "pod": PodSelector.conditions(self),
            "request": _conditions(self, ("gateway_team", "gateway_tag")),
            "bill": _conditions(self, ("bill",)) + BillSelector.conditions(self),
            "reading": _conditions(self, ("meter", "meter_team")),
        }
        return {subject: conditions for subject, conditions in found.items() if conditions}

    @check
    def _has_one_subject(self) -> None:
        if len(subjects := list(self._by_subject())) > 1:
            names = {"pod": "pods", "request": "gateway requests", "bill": "rows of bills", "reading": "meters"}
            raise ValueError(f"a rule matches {names[subjects[0]]} or {names[subjects[1]]}, not both. Split it in two")
        if any("@" in glob for glob in [*(self.gateway_team or []), *(self.gateway_tag or [])]):
            raise ValueError("e-mail addresses are never stored, so this cannot match. Match the team's id instead")
        if self.book_to and self.subject != "request":
            raise KeyedError("book_to", "applies to token charges. Use it with gateway_team or gateway_tag")


class Weights(Section):
    input: Number = 1
    cached: Number = 0.1
    output: Number = 2.5
    measured: bool = False
    """`output` then serves only in a month whose engines show no weight."""

    @classmethod
    def _expand(cls, data: Any) -> Any:
        if isinstance(data, str) and data.strip().lower() != "measured":
            raise ValueError(f"'{data}' are no weights. Use measured, or numbers such as {{input: 1, output: 4}}")
        return {"measured": True} if isinstance(data, str) else data

    @property
    def basis(self) -> str:
        return "set" if "output" in self.model_fields_set else "assumed"

    @check
    def _weighs_something(self) -> None:
        if not (self.input or self.cached or self.output):
            raise ValueError("at least one weight must be above 0")
        if self.measured and not self.input:
            raise KeyedError("input", "must be above 0, as the measured weight is a multiple of it")


class Target(Section):
    """95 % of a model's requests should be this fast."""

    ttft_ms: PositiveNumber | None = None
    tpot_ms: PositiveNumber | None = None


Unit = Literal["tokens", "audio_seconds", "images", "duration", "requests"]


class Model(Dated):
    name: Name
    pods: PodSelector | None = None
    served_by: Text | None = None
    requests: OneOrMany[RequestSelector] = []
    unit: Unit | None = None
    target: Target = Target()
    weights: Weights = Weights()
    price_per_1m_weighted_tokens: Number | None = None
    charge: Literal["callers", "owners"] = "callers"
    engine_metrics: dict[MetricLabel, Globs] = {}

    @classmethod
    def _expand(cls, data: Any) -> Any:
        """`engine_metrics` may be `true`, for the model's own name, or the names that its engine serves it under."""
        if not isinstance(data, dict) or isinstance(names := data.get("engine_metrics"), dict | None):
            return data
        switch = str(names).lower()
        labels = {} if switch == "false" else {"model_name": data.get("name") if switch == "true" else names}
        return data | {"engine_metrics": labels}

    def weights_on(self, host: "Model") -> Weights:
        """An adapter without weights of its own follows a host whose weights are measured."""
        return host.weights if host.weights.measured and "weights" not in self.model_fields_set else self.weights

    @check
    def _one_host(self) -> None:
        if self.pods and self.served_by:
            raise KeyedError("served_by", "a model has its own `pods` or is served by another model. Remove one")
        if not (self.pods or self.requests):
            raise ValueError("needs `requests`. Only a model with its own `pods` can do without")
        if self.served_by and (self.unit or self.target != Target()):
            raise KeyedError("unit" if self.unit else "target", f"belongs on {self.served_by}, whose pods do the work")

    @check
    def _prices_its_unit(self) -> None:
        if self.unit not in (None, "tokens") and self.price_per_1m_weighted_tokens is not None:
            raise KeyedError("unit", "price_per_1m_weighted_tokens needs the unit tokens. Remove one of the two")


class VendorPrices(Section):
    input: Number
    cached: Number | None = None
    output: Number


class ExternalModel(Dated):
    name: Name
    vendor: Text | None = None
    currency: Currency = "USD"
    requests: Requests
    prices_per_1m: VendorPrices | None = None


class SharedPool(Dated):
    name: Text
    pods: PodSelector
    split: Literal["proportional", "even", "fixed"] = "proportional"
    shares: dict[Name, Number] = {}

    @classmethod
    def _expand(cls, data: Any) -> Any:
        if isinstance(data, dict) and isinstance(data.get("split"), dict):
            return data | {"split": "fixed", "shares": data["split"]}
        return data

    @check
    def _has_takers(self) -> None:
        if (self.split == "fixed") != (sum(self.shares.values()) > 0):
            raise KeyedError("split", "must be proportional, even, or shares above 0 such as {a: 60, b: 40}")


class IdlePolicy(Section):
    spread: Literal["separate", "proportional", "owner"] = "owner"
    owner: Name | None = None

    @classmethod
    def _expand(cls, data: Any) -> Any:
        if isinstance(data, str) and data not in ("separate", "proportional"):
            raise ValueError(f"'{data}' is no idle policy. Use separate, proportional or {{owner: TEAM}}")
        return {"spread": data} if isinstance(data, str) else data

    @check
    def _names_owner(self) -> None:
        if (self.spread == "owner") != bool(self.owner):
            raise ValueError("must be separate, proportional or {owner: TEAM}")


Waivable = Literal["node_failed", "preempted", "timed_out", "out_of_memory", "failed", "cancelled"]


class Policy(Dated):
    idle: IdlePolicy = IdlePolicy(spread="separate")
    idle_scope: Literal["estate", "cluster", "resource"] = "estate"
    rate: Literal["node", "class"] = "node"
    shared: list[SharedPool] = []
    waive: OneOrMany[Waivable] = []
