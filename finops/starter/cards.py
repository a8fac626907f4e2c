"""This module counts a Kubernetes node's physical cards, which it may offer as replicas, as slices or not at all."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

from finops.engine.database import open_engine
from finops.starter.survey import Cards

_MOST_CARDS = 16
_PROFILE = r"(?<!\d)([1-8])g[._](\d+)gb"


@cache
def _evaluate(expression: str, text: str) -> Any:
    """A draft uses the same SQL macros as a run, so that the two agree."""
    with open_engine(is_large=False) as engine:
        return engine.value(f"select {expression} from (select ? as name)", text)


def kind_of(resource: str) -> str | None:
    """Returns the kind of GPU resource, if it may be one. Only extended resources have an underscore in their names."""
    expression = "coalesce(gpu_kind(name), if(is_other_device(name), null, 'unrecognised'))"
    return _evaluate(expression, resource.lower()) if "_" in resource else None


def describes_gpu(resource: str) -> bool:
    return bool(_evaluate("describes_gpu(name)", resource.lower()))


def _as_in_kubernetes(resources: Iterable[str]) -> list[str]:
    return [_evaluate("written_resource(name)", name.lower()) for name in sorted(resources)]


@dataclass(frozen=True)
class Evidence:
    """This is what a node and its exporter report. Keys are spelt as by kube-state-metrics, without `label_`."""

    capacity: Mapping[str, float] = field(default_factory=dict)
    labels: Mapping[str, str] = field(default_factory=dict)
    exported_cards: int = 0
    """An exporter reports this many distinct cards."""
    exported_model: str | None = None
    exported_profiles: frozenset[str] = frozenset()
    is_sliced: bool = False
    """The cluster runs HAMi, whose slices have the name of whole cards."""

    def of_kind(self, *kinds: str) -> dict[str, int]:
        return {name: round(count) for name, count in self.capacity.items() if count > 0 and kind_of(name) in kinds}

    @property
    def offered(self) -> dict[str, int]:
        """A run knows how much of a card each of these resources is."""
        return self.of_kind("card", "replica", "mig", "slice")

    @property
    def maker(self) -> str:
        return next((name for name in ("nvidia", "amd", "habana", "intel") if name in " ".join(self.offered)), "gpu")

    @property
    def product(self) -> str:
        return self.labels.get("nvidia_com_gpu_product", "")

    @property
    def hidden_profile(self) -> str | None:
        """A node may offer MIG instances as nvidia.com/gpu, and then only the exporter shows their profile."""
        is_hidden = not self.product and not any(re.search(_PROFILE, name) for name in self.offered)
        return min(self.exported_profiles) if is_hidden and len(self.exported_profiles) == 1 else None


def model_name(reported: str | None) -> str | None:
    """The node label's NVIDIA-A100-SXM4-80GB-MIG-1g.10gb and DCGM's NVIDIA A100-SXM4-80GB get one spelling."""
    bare = re.sub(r"^NVIDIA[ -]|-MIG-.*|-SHARED$", "", reported or "")
    return re.sub(r"[\s_-]+", " ", bare).strip() or None


def cards_of_instances(instances: Mapping[str, int], model: str | None) -> int | None:
    """Returns the fewest cards that can hold these MIG instances. Each name contains its profile."""
    slices = _evaluate("card_slices(name)", model or "")
    if not slices:
        return None
    card_gb = re.search(r"(\d+) ?gb", model or "", re.IGNORECASE)
    by_slices = by_memory = 0.0
    for name, count in instances.items():
        profile = re.search(_PROFILE, name)
        if not profile:
            return None
        size = int(profile[1])
        # Three instances of 2g leave a slice of the card over, and two of 3g too.
        by_slices += count / max(slices // size, 1) if len(instances) == 1 else count * size / slices
        by_memory += count / max(round(int(card_gb[1]) / max(int(profile[2]), 1)), 1) if card_gb else 0
    return math.ceil(max(by_slices, by_memory) - 1e-9)


def count_cards(node: Evidence) -> Cards:
    cards = _counted(node)
    if node.offered:
        return cards
    # The names of these resources show that they are GPUs, but only the class can say how large a unit is.
    if units := node.of_kind("unknown"):
        names = _as_in_kubernetes(units)
        each = round(cards.count / sum(units.values()), 9) if cards.count and len(names) == 1 else None
        caution = f"it offers {', '.join(names)}, and `gpu_resources` must say how many cards one of each is"
        return Cards(cards.count or None, cards.model, caution, resources=dict.fromkeys(names, each))
    if cards.count == 0 and (names := _as_in_kubernetes(node.of_kind("unrecognised"))):
        return replace(cards, caution=f"it offers {', '.join(names)}. If that is a GPU, add `gpus` and `gpu_resources`")
    return cards


def _counted(node: Evidence) -> Cards:
    labels, exported = node.labels, node.exported_cards
    model = model_name(node.product or node.exported_model or labels.get("amd_com_gpu_product_name"))
    labelled = _whole_number(labels.get("nvidia_com_gpu_count"))
    if labelled and "-MIG-" not in node.product and not node.hidden_profile:
        differs = exported and exported != labelled
        caution = f"the node's label counts {labelled} cards, and its exporter {exported}" if differs else ""
        return Cards(max(labelled, exported), model, caution)
    offered = sum(node.offered.values())
    if not exported:
        return _from_offer(node, model, labelled)
    if offered > exported and offered % exported and not node.exported_profiles and len(node.offered) == 1:
        caution = f"the node offers {offered} GPUs, and its exporter shows {exported} cards"
        # Less than twice as many cannot be replicas.
        return Cards(offered if offered < 2 * exported else exported, model, caution)
    return Cards(exported, model)


def _whole_number(text: str | None) -> int:
    return int(text) if text and re.fullmatch("[0-9]{1,4}", text) else 0


def _from_offer(node: Evidence, model: str | None, labelled: int) -> Cards:
    offered = node.offered
    replicas = max(_whole_number(node.labels.get("nvidia_com_gpu_replicas")), 1)
    total = sum(offered.values())
    instances = {name: count for name, count in offered.items() if re.search(_PROFILE, name)}
    whole = total - sum(instances.values())
    if "-MIG-" in node.product:
        instances, whole = {node.product: labelled or total // replicas}, 0
    if instances:
        cards = cards_of_instances(instances, model)
        caution = f"no exporter shows the cards behind its {sum(instances.values())} MIG instances"
        return Cards(cards + whole if cards else None, model, caution)
    if not total:
        has_some = model or node.labels.get("nvidia_com_gpu_present") == "true"
        return Cards(None, model, "its labels show GPUs, and it offers none") if has_some else Cards()
    if replicas > 1 and not total % replicas:
        return Cards(total // replicas, model)
    caution = f"it offers {total} GPUs, and neither a node label nor an exporter says whether those are whole cards"
    is_shared = any(re.search("shared|vgpu|[cdq]px", name) for name in offered) or "-SHARED" in node.product
    is_shared |= node.is_sliced and "nvidia_com_gpu" in offered
    return Cards(None if is_shared or total > _MOST_CARDS else total, model, caution)
