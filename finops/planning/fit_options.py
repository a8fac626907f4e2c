"""Parses the figures that are typed beside --model-config."""

import re
from collections.abc import Mapping
from fractions import Fraction

from finops.common.errors import ConfigError
from finops.planning.options import option_name

GB = 10**9
_NAMED_BITS = {
    32: "fp32 float32",
    16: "bf16 bfloat16 fp16 float16 half",
    8: "fp8 fp8_e4m3 fp8_e5m2 int8",
    4: "fp4 int4",
}
_BITS = {name: bits for bits, names in _NAMED_BITS.items() for name in names.split()}
_MEMORY = {"": GB, "g": GB, "gb": GB, "gib": 2**30, "mib": 2**20}
_PRECISION = ({"": 1}, 2, 32, "bf16, fp16, fp32, fp8, int8, int4 or fp4, or the mean bits of a value, as 4.5")
# Each option has its units, its least value, its greatest, and what to give.
_FORMS: dict[str, tuple[dict[str, int], int, int, str]] = {
    "parameters": (
        {"": 1, "m": 10**6, "b": 10**9, "t": 10**12},
        10**6,
        10**14,
        "a number with its unit, as 70B or 70e9",
    ),
    "precision": _PRECISION,
    "kv_precision": _PRECISION,
    "tensor_parallel": ({"": 1}, 1, 1024, "a whole number of cards from 1 to 1024"),
    "context": ({"": 1}, 1, 10**9, "a whole number of tokens, as 8192"),
    "card_memory": (_MEMORY, GB, 2000 * GB, "1 to 2000 GB, as 80, 80GiB or 81559MiB"),
    "overhead": (_MEMORY, 0, 2000 * GB, "0 to 2000 GB, as 7 or 7GiB"),
}


def typed_figures(typed: Mapping[str, str]) -> dict[str, Fraction]:
    """Memory is returned in bytes, and a precision in bits."""
    return {name: _figure(name, text) for name, text in typed.items() if name in _FORMS}


def _figure(name: str, text: str) -> Fraction:
    units, least, most, cure = _FORMS[name]
    spelled = text.strip().lower()
    if name.endswith("precision") and spelled in _BITS:
        return Fraction(_BITS[spelled])
    # A count has no point, so that 8.000 is not taken for 8.
    is_count = name in ("tensor_parallel", "context")
    match = re.fullmatch(r"(\d{1,20}(?:\.\d{1,20})?(?:e\+?\d{1,2})?) ?([a-z]*)", spelled)
    if match and match[2] in units and (spelled.isdigit() or not is_count):
        value = Fraction(match[1]) * units[match[2]]
        if least <= value <= most:
            return value
    raise ConfigError(f"{option_name(name)}: '{text}' is unclear or out of range. Give {cure}.")
