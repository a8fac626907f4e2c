"""Says whether a model fits on cards, and how many requests the memory that is left can hold."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from pathlib import Path

from msgspec import field

from finops.common.errors import ConfigError, listing
from finops.common.figures import figure
from finops.config.hardware import Hardware
from finops.planning.answers import Assumption
from finops.planning.fit_cards import Card, cards_of
from finops.planning.fit_options import GB, typed_figures
from finops.planning.model_cache import Cache
from finops.planning.model_memory import Model
from finops.planning.options import option_name
from finops.views.planning.rows import Row

_OVERHEAD_SHARE, _LEAST_OVERHEAD = Fraction(7, 80), Fraction(2 * GB)


class Place(Row, frozen=True):
    """This is the model on whole cards of one kind, or on one MIG slice. A figure that is unknown is None."""

    node_class: str | None = field(name="class")
    mig_profile: str | None = None
    tensor_parallel: int | None = None
    card_memory_gb: float | None = None
    weights_gb_per_card: float | None = None
    overhead_gb_per_card: float | None = None
    cache_gb: float | None = None
    requests: int | None = None
    why_not: str | None = None


class Fit:
    """`places` has whole cards and the smallest slice of each class. The top level is the best on whole cards."""

    def __init__(self, hardware: Hardware | None, typed: Mapping[str, str]) -> None:
        given = typed_figures(typed)
        model = Model(Path(typed["model_config"]), given)
        memory, counts = given.get("card_memory"), _counts(model.cache, given.get("tensor_parallel"))
        cards = (hardware and cards_of(hardware, typed.get("node_class"), memory)) or [Card(memory)]
        whole = [_on_cards(model, card, counts, given) for card in cards]
        slices = [one for card in cards if 1 in counts and (one := next(_on_slices(model, card, given), None))]
        self.places = sorted(whole + slices, key=_rank)
        self.smallest = self.places[0] if self.places[0].requests else None
        best, card = min(zip(whole, cards, strict=True), key=lambda pair: _rank(pair[0]))
        self.class_, self.tensor_parallel, self.requests = best.node_class, best.tensor_parallel, best.requests
        self.weights_gb_per_card, self.overhead_gb_per_card = best.weights_gb_per_card, best.overhead_gb_per_card
        self.cache_gb, self.weights_gb = best.cache_gb, float(model.weights / GB)
        self.parameters, self.context = model.parameters, model.context
        self.kv_bytes_per_token, self.kv_bytes_per_request = round(model.token), round(model.request)
        self.kv_copies = best.tensor_parallel and model.cache.copies(best.tensor_parallel)
        self.assumptions = [*model.assumptions, *_of_place(best, card, given)]
        ceiling = "This is a ceiling, set by memory alone. A latency target is reached with fewer requests."
        self.notes = [ceiling, *model.notes]
        if best.requests and (best.tensor_parallel or 0) > 8 and not card.per_node:
            self.notes.append("Few nodes have more than 8 cards, and tensor parallelism between nodes is slow.")


def _counts(cache: Cache, typed: Fraction | None) -> list[int]:
    valid = [cards for cards in range(1, 1025) if cache.splits_over(cards)]
    if typed and typed not in valid:
        heads = f"{cache.heads} attention heads" + ("" if cache.is_latent else f" and {cache.kv_heads} KV heads")
        choices = listing(list(map(str, valid)))
        raise ConfigError(f"--tensor-parallel: {heads} cannot be split over {typed} cards. Choose from: {choices}.")
    return [int(typed)] if typed else valid


def _on_cards(model: Model, card: Card, counts: list[int], given: Mapping[str, Fraction]) -> Place:
    """Takes the fewest cards that hold one request, or else the most that a node has."""
    if card.memory is None:
        cards = counts[0] if "tensor_parallel" in given else None
        weights = float(model.weights / cards / GB) if cards else None
        cure = "Give --card-memory"
        if card.node_class:
            cure += f" with --class {card.node_class}, or end its gpu_model with the memory, as H100 80GB"
        return Place(card.node_class, None, cards, None, weights, why_not=f"The card's memory is unknown. {cure}.")
    within = [cards for cards in counts if cards <= (card.per_node or cards)]
    if not within:
        why = f"A node has only {card.per_node} of the {counts[0]} cards."
        weights = float(model.weights / counts[0] / GB)
        return Place(card.node_class, None, counts[0], float(card.memory / GB), weights, requests=0, why_not=why)
    places = [_place(model, card, None, card.memory, cards, given) for cards in within]
    return next((one for one in places if one.requests), places[-1])


def _on_slices(model: Model, card: Card, given: Mapping[str, Fraction]) -> Iterator[Place]:
    """Slices cannot exchange data with each other, so the model must fit on one."""
    places = (_place(model, card, profile, memory, 1, given) for profile, memory in card.profiles())
    return (one for one in places if one.requests)


def _place(
    model: Model, card: Card, profile: str | None, memory: Fraction, cards: int, given: Mapping[str, Fraction]
) -> Place:
    overhead = given.get("overhead", max(memory * _OVERHEAD_SHARE, _LEAST_OVERHEAD))
    left, request = cards * (memory - overhead) - model.weights, model.request * model.cache.copies(cards)
    why = None
    if left < request:
        what = "The weights and one request" if left > 0 else "The weights alone"
        why = f"{what} need {figure(float((request * (left > 0) - left) / cards / GB))} GB more on each card."
    sizes = (float(size / GB) for size in (memory, model.weights / cards, overhead, max(left, Fraction(0))))
    memory_gb, weights_gb, overhead_gb, cache_gb = sizes
    requests = max(left // request, 0)
    return Place(card.node_class, profile, cards, memory_gb, weights_gb, overhead_gb, cache_gb, requests, why)


def _rank(place: Place) -> tuple[int, float]:
    """What holds the model comes first, by the memory that it takes. Then comes what is unknown, then the nearest."""
    memory = (place.card_memory_gb or 0) * (place.tensor_parallel or 0)
    if place.requests == 0:
        return 2, 0 if place.cache_gb is None else -memory
    return (0, memory) if place.requests else (1, 0)


def _of_place(place: Place, card: Card, given: Mapping[str, Fraction]) -> Iterator[Assumption]:
    found = "assumed: the fewest cards that hold a request" if place.requests else "assumed: the most cards possible"
    for name, value, origin in (
        ("tensor_parallel", place.tensor_parallel, found),
        ("card_memory", place.card_memory_gb, card.origin),
        ("overhead", place.overhead_gb_per_card, "assumed: 7 GB of every 80, and at least 2"),
    ):
        if value is not None:
            yield Assumption(name, value, f"given: {option_name(name)}" if name in given else origin)
