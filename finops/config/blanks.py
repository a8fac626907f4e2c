"""The values that a draft of hardware.yaml leaves to its owner. A price book that still has one prices nothing."""

from collections.abc import Sequence
from pathlib import Path

import yaml

from finops.common.errors import ConfigError, listing
from finops.config.yaml_file import scalars

BLANK = "FILL_IN"
_MOST_NAMED = 12
_WANTED = {
    ("capex", "gpus"): "what all the cards of one node cost together, such as 140000 or 140000 USD",
    ("capex", "server"): "what one node cost, without any GPUs, such as 20000",
    ("pue",): "the site's total power divided by that of its machines, such as 1.4",
    ("energy_price_kwh",): "the price of a kWh, such as 0.15",
    ("power_kw",): "the average draw of one node in kilowatts, such as 3.6",
    ("depreciation_years",): "the years over which it is written off, such as 4",
    ("gpus",): "the number of physical cards in one node",
    ("cpu_cores",): "the number of cores that one node offers",
    ("ram_gib",): "the memory of one node in GiB",
}


def wanted(keys: Sequence[str]) -> str:
    """What to write in place of the blank that these keys lead to."""
    return next((text for end, text in _WANTED.items() if tuple(keys[-len(end) :]) == end), "its value")


def refuse_blanks(root: yaml.Node, path: Path) -> None:
    blanks = sorted(
        (node.start_mark.line + 1, keys) for keys, node in scalars(root) if BLANK in node.value.upper().split()
    )
    lines = [
        f"{path}, line {line}: {'.'.join(keys)} is still {BLANK}. Write {wanted(keys)}."
        for line, keys in blanks[:_MOST_NAMED]
    ]
    if rest := blanks[_MOST_NAMED:]:
        lines.append(f"{BLANK} is also on line {listing([str(line) for line, _ in rest], most=40)}.")
    if lines:
        raise ConfigError("\n".join(lines))
