"""Declares the `dimensions` of finops.yaml, by which cost is tagged besides its team."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from finops.config.fields import OneOrMany, Section, Text, check, repeated


class Dimension(Section):
    name: Text
    label: Text | None = None
    gateway_tag: Text | None = None
    """The gateway tags that hold the dimension's values begin with this prefix."""
    gateway_field: Literal["key_alias", "user"] | None = None
    bill_tag: Text | None = None
    slurm_field: Literal["user", "job_name"] | None = None
    max_values: int = Field(default=5000, ge=1)

    @classmethod
    def _expand(cls, data: Any) -> Any:
        return {"name": data, "label": data} if isinstance(data, str) else data

    @property
    def is_for_requests(self) -> bool:
        return bool(self.gateway_tag or self.gateway_field)

    @property
    def source(self) -> list[str | None]:
        """A dimension whose name now stands for other values is a new one."""
        later = [self.bill_tag, self.slurm_field] if self.slurm_field else filter(None, [self.bill_tag])
        return [self.name, self.label, self.gateway_tag, self.gateway_field, *later]

    @check
    def _has_values(self) -> None:
        if not (self.label or self.slurm_field or self.is_for_requests or self.bill_tag):
            raise ValueError(
                f"nothing says where '{self.name}' is written. "
                "Add label, slurm_field, gateway_tag, gateway_field or bill_tag"
            )


def _each_once(dimensions: list[Dimension]) -> list[Dimension]:
    distinct = list(dict.fromkeys(dimensions))
    if name := repeated(dimension.name for dimension in distinct):
        raise ValueError(f"two are named '{name}'. Merge them into one entry, or rename one")
    return distinct


Dimensions = Annotated[OneOrMany[Dimension], AfterValidator(_each_once)]
