"""E-mail addresses and keys in text that people type."""

import re

_ADDRESS = re.compile(r"(?<![\w.+'&=%-])[\w.+'&=%-]+(@|%40)[\w-]+(\.[\w-]+)*\.[^\W\d_]{2,}[\w-]*")
_KEY = re.compile(
    r"\b(sk[-_](?=[\w-]*[A-Z0-9])[\w-]{6,}|(hf|gsk|gh[pousr]|github_pat)_\w{20,}|(xai|pplx|nvapi|glpat|xox[a-z])-[\w-]{20,}"
    r"|AIza[\w-]{30,}|A[KS]IA[A-Z0-9]{16}|eyJ[\w-]{10,}\.[\w.-]{10,}|[Bb]earer [\w.~+/=-]{16,})"
)


def without_private_text(text: str) -> str:
    return _KEY.sub("[key]", _ADDRESS.sub("[address]", text))
