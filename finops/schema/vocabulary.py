"""Fills our texts with the words of their cluster and their reader. Under Slurm, `$pods` are jobs."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from string import Template

HOLDERS = {"opencost": "pods", "kube_state_metrics": "pods", "slurm": "jobs"}
"""What each kind of source reports."""
_HOLDER_WORDS = {
    "pods_or_jobs": ("pods or jobs", "jobs", "pods or jobs"),
    "pod": ("pod", "job", "pod or job"),
    "pods": ("pods", "jobs", "pods and jobs"),
    "containers": ("containers", "jobs", "containers or jobs"),
    "namespace": ("namespace", "account", "namespace or account"),
    "namespaces": ("namespaces", "accounts", "namespaces and accounts"),
    "workload": ("workload", "job", "workload"),
    "a_namespace": ("a namespace", "an account", "a namespace or account"),
}
"""Each has its word for pods only, for jobs only, and for both."""
_READER_WORDS = {"you": ("you", "it"), "your": ("your", "its"), "you_could_free": ("you could free", "could be freed")}


@dataclass(frozen=True)
class Vocabulary:
    has_pods: bool = True
    has_jobs: bool = False
    is_impersonal: bool = False
    """The text is about a pseudo-team, which is nobody's."""

    @classmethod
    def of(cls, holders: Iterable[str]) -> "Vocabulary":
        found = set(holders)
        return cls(has_pods=found != {"jobs"}, has_jobs="jobs" in found)

    @property
    def is_jobs_only(self) -> bool:
        return self.has_jobs and not self.has_pods

    @cached_property
    def _words(self) -> dict[str, str]:
        words = {name: forms[self.has_jobs * (1 + self.has_pods)] for name, forms in _HOLDER_WORDS.items()}
        words |= {name: forms[self.is_impersonal] for name, forms in _READER_WORDS.items()}
        return words | {name.capitalize(): word.capitalize() for name, word in words.items()}

    def __call__(self, template: str) -> str:
        """Takes only our own texts. A name from a cluster is put in afterwards."""
        return Template(template).substitute(self._words)

    def word(self, name: str) -> str:
        """Returns the word for a key or a scope, such as "account" for "namespace"."""
        return self._words.get(name, name)
