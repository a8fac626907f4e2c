"""Our texts speak of pods and namespaces. Where Slurm schedules, those are jobs and accounts."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

HOLDERS = {"opencost": "pods", "kube_state_metrics": "pods", "slurm": "jobs"}
"""What each kind of source reports."""
_WORDS = {
    "pods or jobs": ("jobs", "pods or jobs"),
    "pod": ("job", "pod or job"),
    "pods": ("jobs", "pods and jobs"),
    "containers": ("jobs", "containers or jobs"),
    "namespace": ("account", "namespace or account"),
    "namespaces": ("accounts", "namespaces and accounts"),
    "workload": ("job", "workload"),
    "a namespace": ("an account", "a namespace or account"),
}
"""For jobs only, and for both."""
_WORD = re.compile(rf"`[^`]*`|\b({'|'.join(_WORDS)})\b", re.IGNORECASE)


@dataclass(frozen=True)
class Vocabulary:
    has_pods: bool = True
    has_jobs: bool = False

    @classmethod
    def of(cls, holders: Iterable[str]) -> "Vocabulary":
        found = set(holders)
        return cls(has_pods=found != {"jobs"}, has_jobs="jobs" in found)

    @property
    def is_jobs_only(self) -> bool:
        return self.has_jobs and not self.has_pods

    def __call__(self, text: str) -> str:
        """Only for our own words: a name from a cluster is put in afterwards. What is in backticks stays."""

        def reworded(found: re.Match[str]) -> str:
            if not found[1]:
                return found[0]
            word = _WORDS[found[1].lower()][self.has_pods]
            return word.capitalize() if found[1][0].isupper() else word

        return _WORD.sub(reworded, text) if self.has_jobs else text
