"""Builds a ledger, exports or the warehouse unless it is up to date. `build_days` does the same for the daily stages.

A recipe is all that the work is given. Its key is a hash of that and of the package, so nobody has to list what a
result depends on. If the target has a result under that key, it is kept.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Protocol, TypeVar

import duckdb

from finops.common.errors import UpstreamChangedError
from finops.engine.database import Engine, Rows
from finops.stages.code import code_digest
from finops.store.data_folder import DataFolder
from finops.store.digests import fingerprint
from finops.store.snapshots import Notes, Tables

Key = TypeVar("Key")
T_co = TypeVar("T_co", covariant=True)

_MANY_ROWS = 20_000


@dataclass(frozen=True)
class Upstream:
    """Hands the tables that an earlier stage made to an engine."""

    content: object
    """This value differs whenever the tables' rows do."""
    provide: Callable[[Engine], None]
    is_large: bool = False


@dataclass(frozen=True)
class Recipe:
    name: str
    """The name says what is built, such as `ledger` or `exports`."""
    upstream: Sequence[Upstream]
    rows: Mapping[str, Rows] = field(default_factory=dict)
    arguments: object = None
    """The work takes these besides its tables. They count only in the key."""
    memory_limit: str | None = None
    """This limit replaces the workspace's. It changes no result, so it is not in the key."""

    @cached_property
    def key(self) -> str:
        return fingerprint(code_digest(), self.name, self.rows, [one.content for one in self.upstream], self.arguments)

    @contextmanager
    def loaded(self, data: DataFolder) -> Iterator[Engine]:
        with data.engine(is_large=any(one.is_large for one in self.upstream), memory_limit=self.memory_limit) as engine:
            for one in self.upstream:
                one.provide(engine)
            engine.provide_rows(self.rows)
            yield engine


class Target(Protocol[T_co]):
    """A target keeps a result under its key."""

    def current(self, key: str) -> T_co | None: ...

    def draft(self, scratch: Path) -> Path: ...

    def keep(self, key: str, draft: Path, notes: Notes) -> T_co: ...


def build(data: DataFolder, recipe: Recipe, target: Target[T_co], work: Callable[[Engine, Path], Notes | None]) -> T_co:
    """`work` writes the result to the path that it is given, and may return notes to keep with it."""
    if kept := target.current(recipe.key):
        return kept
    with recipe.loaded(data) as engine:
        draft = target.draft(engine.scratch)
        return target.keep(recipe.key, draft, work(engine, draft) or {})


def files_with_rows(sets: Mapping[Key, Tables], name: str) -> dict[Key, Path]:
    """Returns the files of one table that are worth opening. If all are empty, the first still gives the columns."""
    keys = [key for key, tables in sets.items() if tables.rows(name)] or list(sets)[:1]
    return {key: sets[key].path(name) for key in keys}


@contextmanager
def reading(paths: Iterable[Path]) -> Iterator[None]:
    """If one of these files of an earlier stage is gone, another run has built that stage again."""
    try:
        yield
    except (duckdb.IOException, FileNotFoundError):
        if all(path.exists() for path in paths):
            raise
        raise UpstreamChangedError from None


def are_large(sets: Iterable[Tables]) -> bool:
    return sum(table.rows for one in sets for table in one.manifest.tables.values()) > _MANY_ROWS
