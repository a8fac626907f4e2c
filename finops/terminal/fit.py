"""Prints the answer of `finops plan size --model-config`."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from finops.common.figures import figure
from finops.config.workspace import SETTINGS_FILE, Workspace, workspace_dir
from finops.planning.answers import document
from finops.planning.fit import Fit, Place
from finops.planning.tables import shown, title_of
from finops.render.rows import json_text
from finops.render.table import Table
from finops.render.text import print_table, say

_TITLES = {
    "kv_heads": "KV heads",
    "precision": "Bits a weight",
    "kv_precision": "Bits a cached value",
    "context": "Tokens a request",
    "tensor_parallel": "Cards",
    "card_memory": "GB a card",
    "overhead": "GB of overhead a card",
}


def show_fit(folder: Path | None, typed: Mapping[str, str], *, as_json: bool) -> None:
    """A card that is given only by its memory needs no workspace."""
    has_workspace = folder or (workspace_dir() / SETTINGS_FILE).exists()
    uses_classes = "node_class" in typed or (has_workspace and "card_memory" not in typed)
    fit = Fit(Workspace.open(folder).price_book.hardware if uses_classes else None, typed)
    if as_json:
        print(json_text(document(fit)))
        return
    say(*_verdict(fit), style="bold")
    say(*fit.notes)
    for table in (_needs(fit), _places(fit), _inputs(fit)):
        print_table(table)


def _name(place: Place) -> str:
    if place.mig_profile:
        return f"a {place.mig_profile} MIG slice of {place.node_class}"
    cards = "1 card" if place.tensor_parallel == 1 else f"{place.tensor_parallel} cards"
    return f"{cards} of {place.node_class or f'{place.card_memory_gb:g} GB'}"


def _verdict(fit: Fit) -> Iterator[str]:
    best = next(one for one in fit.places if not one.mig_profile)
    if best.requests:
        requests = "1 request" if best.requests == 1 else f"{best.requests:,} requests"
        yield f"It fits on {_name(best)}, with at most {requests} of {fit.context:,} tokens at once."
    elif best.requests is None:
        yield f"Whether it fits is unknown. {best.why_not}"
    else:
        yield f"It does not fit on {_name(best)}. {best.why_not}"
    if fit.smallest and fit.smallest.mig_profile:
        yield f"The smallest that holds it is {_name(fit.smallest)}, with at most {fit.smallest.requests:,}."


def _needs(fit: Fit) -> Table:
    table = Table("What the model needs")
    table.text("", ["Weights in GB", "KV bytes a token", "KV bytes a request"])
    table.number("", [figure(fit.weights_gb), fit.kv_bytes_per_token, fit.kv_bytes_per_request], 0)
    if (fit.kv_copies or 1) > 1:
        table.notes.append(
            f"The cache does not split over {fit.tensor_parallel} cards: they keep {fit.kv_copies} copies."
        )
    return table


def _places(fit: Fit) -> Table:
    table, places = Table("Where it fits, in GB"), fit.places
    table.text("Class", [f"{one.node_class or 'As given'} {one.mig_profile or ''}".strip() for one in places])
    table.number("Cards", [one.tensor_parallel for one in places])
    # A node with too few cards has no figures to work out, which differs from their being unknown.
    for header, key in (
        ("Memory", "card_memory_gb"),
        ("Weights", "weights_gb_per_card"),
        ("Overhead", "overhead_gb_per_card"),
        ("Cache", "cache_gb"),
    ):
        values = [(getattr(one, key), one.requests) for one in places]
        table.number(header, ["" if pair == (None, 0) else pair[0] for pair in values], 1)
    table.number("Requests", [one.requests for one in places], 0)
    table.notes.append("Memory, weights and overhead are of each card, and the cache is of all. A GB is 10^9 bytes.")
    table.notes += [f"{one.node_class}: {one.why_not}" for one in places if one.why_not and len(places) > 1]
    return table


def _inputs(fit: Fit) -> Table:
    table = Table("What was read, given or assumed")
    table.text("Input", [_TITLES.get(one.name) or title_of(one.name) for one in fit.assumptions])
    table.number("Value", [shown(one.name, one.value) for one in fit.assumptions])
    table.text("From", [one.origin for one in fit.assumptions])
    return table
