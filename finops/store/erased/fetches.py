"""Gives an erased name its pseudonym again whenever a source brings it back."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TypeVar

import msgspec

from finops.common.errors import FinopsError
from finops.common.person_name import Eraser, names_of_shape
from finops.engine.database import Engine, scan
from finops.store.erased.rows import distinct_text, erase_parquet, replaced_rows
from finops.store.masks import Masks, saved_masks

T = TypeVar("T")

ERASING = "erasing"
"""This folder of the data folder has the files that an erasure puts in place. It exists only while that happens."""
ERASING_DRAFT = f".{ERASING}.draft"


def refuse_while_erasing(data_dir: Path, *, even_drafted: bool = False) -> None:
    """Some sources would have the name and others the pseudonym, and their rows would no longer meet."""
    if (even_drafted and (data_dir / ERASING_DRAFT).exists()) or (data_dir / ERASING).exists():
        raise FinopsError(
            "`finops erase` is at work in this workspace, or was interrupted. Try again when it has ended or, if it "
            "was interrupted, give that command again with --yes."
        )


@dataclass(frozen=True)
class ErasedNames:
    """Only digests of the names are kept, so each is first recognised in what is to be stored."""

    masks: Masks

    @classmethod
    def of(cls, data_dir: Path) -> "ErasedNames":
        return cls(saved_masks(data_dir) or Masks())

    def __bool__(self) -> bool:
        return bool(self.masks.erased)

    def eraser_for(self, text: str) -> Eraser | None:
        """Returns None if the text has no erased name. Names that overlap are replaced in the order of erasure."""
        shapes = {tuple(one.shape) for one in self.masks.erased.values()}
        found = {self.masks.digest_of(name): name for shape in shapes for name in names_of_shape(shape, text)}
        names = {found[digest]: one.pseudonym for digest, one in self.masks.erased.items() if digest in found}
        masks = {old: new for old, new in self.masks.replaced.items() if old in text}
        return Eraser(names, masks) if names or masks else None

    def without(self, value: T, kind: type[T]) -> T:
        """Returns the value with pseudonyms, if it can be written as JSON."""
        if self and (eraser := self.eraser_for(text := msgspec.json.encode(value).decode())):
            return msgspec.json.decode(eraser(text), type=kind)
        return value

    def erase_file(self, engine: Engine, path: Path) -> None:
        """Rewrites a Parquet file whose addresses are masked already."""
        if self and (eraser := self.eraser_for(distinct_text(engine, scan([path])))):
            erase_parquet(engine, eraser, path, path, bulk=True)

    def erase_fetched(self, engine: Engine, relation: str, notes: object) -> Eraser | None:
        """Replaces the names in the relation, so that its rows meet those that are held. Returns what did it."""
        if not self:
            return None
        # The engine may be older than the erasure.
        engine.set_variables(**self.masks.variables)
        engine.build(relation)
        eraser = self.eraser_for(f"{distinct_text(engine, relation)}\n{notes}")
        if eraser and (query := replaced_rows(engine, relation, eraser.anywhere, _unless_private(engine, eraser))):
            engine.provide_table(f"erased_{relation}", query)
            engine.replace_with_view(relation, f"from erased_{relation}")
        return eraser


def _unless_private(engine: Engine, eraser: Eraser) -> Callable[[str], str]:
    """An address is left for the merge to mask, as it would get another mask with the pseudonym in it."""

    @cache
    def of_piece(piece: str) -> str:
        return piece if (new := eraser(piece)) == piece or engine.value("select is_private(?)", piece) else new

    return lambda text: '"'.join(map(of_piece, text.split('"')))
