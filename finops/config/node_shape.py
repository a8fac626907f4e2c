"""Declares what the nodes of a class have, whether they are owned or rented."""

import re
from typing import Annotated

from pydantic import Field

from finops.config.fields import KeyedError, Number, PositiveNumber, Section, Text, check, matching

_MIG_PROFILE = matching(r"((\dc\.)?[1-8]g\.\d+gb\S*)?", "'{text}' is no MIG profile. Write it as 2g.20gb")


class Split(Section):
    gpu: Number = 0
    cpu: Number = 0
    ram: Number = 0


class Sharing(Section):
    replicas: int = Field(default=1, ge=1)
    mig_profile: Annotated[str, _MIG_PROFILE] | None = None


def _reported_name(resource: str) -> str:
    """Spells a resource as kube-state-metrics does, in lower case.

    A name without a domain is Slurm's, which may leave out `gres/`.
    """
    is_short = "/" not in resource and (":" in resource or "_" not in resource)
    prefix = "gres_" if is_short and not resource.lower().startswith("gres") else ""
    return prefix + re.sub(r"[^a-z0-9_]", "_", resource.lower())


class NodeShape(Section):
    gpu_model: str | None = None
    gpus: int = Field(default=0, ge=0, le=1024)
    cpu_cores: PositiveNumber
    ram_gib: PositiveNumber
    split: Split | None = None
    sharing: Sharing | None = None
    mig_slices: int | None = Field(default=None, ge=1, le=8)
    gpu_resources: dict[Text, Number] = {}

    def resource_cards(self) -> dict[str, float]:
        return {_reported_name(name): cards for name, cards in self.gpu_resources.items()}

    @check
    def _resources_fit(self) -> None:
        names: dict[str, str] = {}
        for name, cards in self.gpu_resources.items():
            if cards > self.gpus:
                raise KeyedError(
                    "gpu_resources",
                    f"one {name} would be {cards:g} cards, and the class has {self.gpus}. "
                    "Give the cards that one unit takes, as 0.25 for four to a card",
                )
            if (other := names.setdefault(_reported_name(name), name)) != name:
                raise KeyedError("gpu_resources", f"{other} and {name} are the same resource. Remove one")

    @check
    def _split_fits(self) -> None:
        if self.split and self.split.gpu + self.split.cpu + self.split.ram == 0:
            raise KeyedError("split", "at least one share must be above 0")
        if not self.gpus and self.split and self.split.gpu:
            raise KeyedError("split", "gives a share to gpu, but the class has none. Set `gpus`, or remove the share")
