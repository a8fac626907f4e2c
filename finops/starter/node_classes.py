"""The nodes that were seen are grouped into classes for the price book, and each gets a row in the register."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import Any

from finops.config.blanks import BLANK
from finops.starter.survey import SeenNode

# Identical machines report slightly different memory, as their kernels and firmware keep different amounts back.
_SAME_RAM = 1.03


@dataclass(frozen=True)
class DraftClass:
    name: str
    nodes: list[SeenNode]

    @property
    def anchor(self) -> str:
        return re.sub("[^A-Za-z0-9]", "-", self.name)

    @property
    def card_model(self) -> str | None:
        """Unnamed cards may be of any model, and a mix of models may have any proportions, so neither has one."""
        model = self.entry.get("gpu_model", "")
        return model if model and " + " not in model else None

    @cached_property
    def entry(self) -> dict[str, Any]:
        """This is the class's entry in hardware.yaml, without its capex and the terms that all classes share."""
        node, cards = self.nodes[0], self.nodes[0].cards
        entry: dict[str, Any] = {}
        if cards.count != 0:
            entry = ({"gpu_model": cards.model} if cards.model else {}) | {"gpus": cards.count or BLANK}
        if cards.resources:
            entry["gpu_resources"] = {name: each or BLANK for name, each in cards.resources.items()}
        return entry | {
            "cpu_cores": _rounded(node.cpu_cores) or BLANK,
            "ram_gib": _ram_gib(self.nodes) or BLANK,
            **node.terms,
            "power_kw": BLANK,
        }

    @property
    def cautions(self) -> dict[str, list[str]]:
        """Each caution about the count of cards comes with the nodes that it concerns."""
        found = defaultdict(list)
        for node in (node for node in self.nodes if node.cards.caution):
            found[node.cards.caution].append(node.name)
        return found


def _rounded(number: float | None) -> float | None:
    return number and (int(number) if number == int(number) else round(number, 3))


def _ram_gib(nodes: list[SeenNode]) -> int:
    """The size is rounded up, so that no node can hold more than its class has."""
    return math.ceil(max(node.ram_gib or 0 for node in nodes) - 1e-6)


def draft_classes(nodes: Iterable[SeenNode]) -> list[DraftClass]:
    kinds: dict[tuple[object, ...], list[list[SeenNode]]] = defaultdict(list)
    for node in sorted(nodes, key=lambda node: node.ram_gib or 0):
        cards = node.cards
        # Nodes without a count of cards are alike only if they offer the same.
        counted = (cards.count or cards.caution, str(cards.resources))
        sizes = kinds[cards.model or cards.maker, counted, node.cpu_cores, str(node.terms)]
        if not sizes or (node.ram_gib or 0) > (sizes[-1][0].ram_gib or 0) * _SAME_RAM:
            sizes.append([])
        sizes[-1].append(node)
    groups = [sorted(group, key=lambda node: node.name) for sizes in kinds.values() for group in sizes]
    groups.sort(key=lambda group: (group[0].cards.count == 0, _short_name(group[0]), group[0].name))
    short_names = [_short_name(group[0]) for group in groups]
    classes: dict[str, DraftClass] = {}
    for short, group in zip(short_names, groups, strict=True):
        name = short
        if short_names.count(short) > 1:
            cores = f"-{group[0].cpu_cores or 0:.0f}c" if group[0].cards.count != 0 else ""
            name = f"{short}{cores}-{_ram_gib(group)}g"
        choices = (name if number == 1 else f"{name}-{number}" for number in count(1))
        name = next(choice for choice in choices if choice not in classes)
        classes[name] = DraftClass(name, group)
    return list(classes.values())


def _short_name(node: SeenNode) -> str:
    if node.cards.count == 0:
        return f"cpu-{node.cpu_cores or 0:.0f}"
    model = "-".join(re.findall("[a-z0-9]+", (node.cards.model or "").lower()))[:40].strip("-") or node.cards.maker
    return f"{model}-{node.cards.count}x" if node.cards.count else model
