"""This module drafts `models` from the inference engines that were seen, for `finops init` and `finops doctor`."""

import glob
import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import count
from typing import Any


@dataclass(frozen=True, order=True)
class SeenEngine:
    namespace: str
    workload: str
    served_name: str = ""
    """llama.cpp gives none."""
    is_job: bool = False


def short_name(served_name: str) -> str:
    """An engine serves a model under a repository's name or a path, and a gateway puts its provider before that."""
    return served_name.rstrip("/").rpartition("/")[2].lower()


def draft_models(engines: Iterable[SeenEngine], taken: Collection[str] = ()) -> list[tuple[dict[str, Any], SeenEngine]]:
    """Returns each entry with one of its engines. A workload goes to one model, and a model has one namespace."""
    of_workload = {(one.namespace, one.workload): one for one in sorted(engines, key=lambda one: one.served_name)}
    groups = defaultdict(list)
    for one in sorted(of_workload.values()):
        groups[one.namespace, one.served_name or one.workload].append(one)
    drafts, names = [], set(taken)
    for (namespace, served), alike in groups.items():
        first = re.sub(r"^_+|_+$", "", short_name(served).strip()) or "model"
        choices = (name for number in count(2) for name in (first, f"{first}-{namespace}", f"{first}-{number}"))
        names.add(name := next(one for one in choices if one not in names))
        drafts.append(({"name": name, "pods": _pods(alike)}, alike[0]))
    return drafts


def _pods(engines: list[SeenEngine]) -> dict[str, Any]:
    namespace, workloads = glob.escape(engines[0].namespace), [glob.escape(one.workload) for one in engines]
    # A job's id is new each time.
    if engines[0].is_job:
        return {"account": namespace}
    return {"namespace": namespace, "workload": workloads if workloads[1:] else workloads[0]}
