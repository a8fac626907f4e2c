"""This module reads what a job was given or asked for, from its host list, its TRES and its array's tasks."""

import math
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from finops.sources.slurm.answer import FieldError

MOST_NODES = 100_000
_MOST_UNITS = 1e12
_HOST = r"(?:[\w.-]|\[\d{1,9}(?:-\d{1,9})?(?:,\d{1,9}(?:-\d{1,9})?)*\])+"
_HOST_LIST = re.compile(rf"{_HOST}(?:,{_HOST})*", re.ASCII)
_ENTRY = re.compile(r"([^=\s]+)=(-?\d+(?:\.\d+)?)([KMGTP]?)", re.ASCII)
_CARDS = re.compile(r"gres/(gpu|shard|mps)(:[\w.+:-]+)?", re.ASCII)
_DEVICES = re.compile(r"gres/[\w.+:-]+", re.ASCII)
_MOST_DEVICES = 100_000


class Resources(NamedTuple):
    node_count: int | None
    cpu_cores: float | None
    ram_bytes: float | None
    gres: str | None
    """This lists cards, their parts and other devices, as in gpu=2,gpu:h100=2."""


@lru_cache(maxsize=2**14)
def hosts(host_list: str) -> tuple[str, ...]:
    if host_list in ("", "None assigned", "None", "(null)"):
        return ()
    if not _HOST_LIST.fullmatch(host_list):
        raise FieldError("its NodeList is no host list")
    # The odd pieces of a pattern are what stood in its brackets.
    patterns = [re.split(r"[][]", pattern) for pattern in re.findall(_HOST, host_list.lower())]
    if sum(math.prod(map(_size, pieces[1::2])) for pieces in patterns) > MOST_NODES:
        raise FieldError(f"its NodeList names more than {MOST_NODES:,} nodes")
    return tuple(dict.fromkeys(name for pieces in patterns for name in _names(pieces)))


def _ranges(bracket: str) -> Iterator[tuple[range, int]]:
    """Slurm pads each number to the width of its range's first, so 01-100 ends in 99 and 100."""
    for first, last in re.findall(r"(\d+)-?(\d*)", bracket):
        if not (numbers := range(int(first), int(last or first) + 1)):
            raise FieldError("its NodeList is no host list")
        yield numbers, len(first)


def _size(bracket: str) -> int:
    return sum(len(numbers) for numbers, _ in _ranges(bracket))


def _names(pieces: list[str]) -> Iterator[str]:
    choices = (
        [str(number).zfill(width) for numbers, width in _ranges(piece) for number in numbers] if index % 2 else [piece]
        for index, piece in enumerate(pieces)
    )
    return map("".join, product(*choices))


@lru_cache(maxsize=2**14)
def resources_in(tres: str, column: str = "AllocTRES") -> Resources:
    counts = []
    for entry in tres.split(",") if tres else []:
        if not (found := _ENTRY.fullmatch(entry.strip())):
            raise FieldError(f"its {column} is no list such as cpu=8,gres/gpu=2,mem=64G")
        name, number, suffix = found[1].lower(), float(found[2]), found[3]
        # Memory is counted in MiB. Without --noconvert, any large count gets a binary suffix.
        power = " KMGTP".index(suffix) - (2 if name == "mem" else 0) if suffix else 0
        counts.append((name, number * 1024.0**power))
    return resources_of(counts)


def tasks_in(tasks: str, most_at_once: int | None = None) -> int:
    """Counts the tasks that could run at once, in a list such as 1-9:2,12%4 or a mask such as 0x3E."""
    listed, _, limit = tasks.partition("%")
    if re.fullmatch("0x[0-9A-Fa-f]+", listed):
        count = int(listed, 16).bit_count()
    else:
        # sacct ends a list that it has shortened with dots, which may follow a part of a number.
        ranges = re.findall(r"(\d{1,9})(?:-(\d{1,9}))?(?::([1-9]\d{0,8}))?(?:,|$)", listed, re.ASCII)
        count = sum(len(range(int(first), int(last or first) + 1, int(step or 1))) for first, last, step in ranges)
    most = int(limit) if re.fullmatch(r"\d{1,9}", limit, re.ASCII) else most_at_once
    return max(min(count, most or count), 1)


def counts_devices(name: str, count: float) -> bool:
    """Resources such as gres/gpumem and gres/gpuutil measure a device, and do not count devices."""
    is_measure = re.search("mem|util|ram", name.partition(":")[0])
    return bool(_DEVICES.fullmatch(name)) and not is_measure and 0 < count <= _MOST_DEVICES


def resources_of(counts: Iterable[tuple[str, float]]) -> Resources:
    given = dict(counts)
    kept = {name: count for name, count in given.items() if name in ("cpu", "mem", "node") or _CARDS.fullmatch(name)}
    kept |= {name: count for name, count in given.items() if counts_devices(name, count or 0)}
    if not all(0 <= count < _MOST_UNITS for count in kept.values()):
        raise FieldError("its AllocTRES has an impossible count")
    gres = ",".join(f"{name[5:]}={count:.15g}" for name, count in sorted(kept.items()) if "/" in name and count)
    nodes, memory = kept.get("node"), kept.get("mem")
    return Resources(int(nodes) if nodes else None, kept.get("cpu"), memory and memory * 2**20, gres or None)
