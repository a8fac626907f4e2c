"""Lists the cards that a model might be put on, with their memory and their MIG slices."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

from finops.common.errors import ConfigError
from finops.config.hardware import Hardware
from finops.engine.database import open_engine
from finops.planning.fit_options import GB
from finops.planning.options import choose

# By NVIDIA's MIG user guide, a card of so many slices has profiles with these eighths of its memory.
_EIGHTHS = {7: {1: 1, 2: 2, 3: 4}, 4: {1: 2, 2: 4}, 2: {1: 4}}


@dataclass(frozen=True)
class Card:
    memory: Fraction | None
    origin: str = "given: --card-memory"
    node_class: str | None = None
    per_node: int | None = None
    slices: int | None = None

    def profiles(self) -> Iterator[tuple[str, Fraction]]:
        """Yields the name and the memory of each MIG profile that is less than the card, smallest first."""
        for size, eighths in _EIGHTHS.get(self.slices or 0, {}).items():
            if self.memory:
                memory = self.memory * eighths / 8
                yield f"{size}g.{int(memory / GB + Fraction(1, 2))}gb", memory


def cards_of(hardware: Hardware, name: str | None, memory: Fraction | None) -> list[Card]:
    """Owned classes come before rented ones, so that they win a tie."""
    classes = {key: one for key, one in (hardware.classes | hardware.rented_classes).items() if one.gpus}
    if name in hardware.all_classes and name not in classes:
        raise ConfigError(f"--class: {name} has no GPUs. Name a class that has, or give --card-memory instead.")
    cards = []
    with open_engine(is_large=False) as engine:
        for key in classes if name is None else [choose("--class", name, list(hardware.all_classes))]:
            model = classes[key].gpu_model or ""
            slices = classes[key].mig_slices or engine.value("select card_slices(?)", model)
            named = engine.value("select named_gb(?)", model.upper())
            read = Fraction(named * GB) if named else None
            origin = Card.origin if memory else f"read: the gpu_model of {key}"
            cards.append(Card(memory or read, origin, key, classes[key].gpus, slices))
    return cards
