"""Turns the text that was typed into what replaces it."""

import hashlib
import re
import secrets
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from finops.common.person_name import Eraser, Name
from finops.engine.database import open_engine
from finops.store.masks import Erased, Masks, new_masks, saved_masks


@dataclass(frozen=True)
class Request:
    name: Name
    eraser: Eraser
    masks: Masks
    """This is the workspace's key as it will be, with the name on record."""
    is_repeated: bool

    @classmethod
    def of(cls, data_dir: Path, text: str) -> "Request":
        """A name that is on record keeps its pseudonym, so an interrupted erasure goes on as it began."""
        name, masks = Name.typed(text), saved_masks(data_dir) or new_masks(data_dir)
        digest = masks.digest_of(name)
        erased = masks.erased.get(digest) or Erased(list(name.shape), name.new_pseudonym())
        replaced = {old: masks.replaced.get(old) or secrets.token_hex(6) for old in _masks_of(text.strip(), masks)}
        after = replace(masks, erased=masks.erased | {digest: erased}, replaced=masks.replaced | replaced)
        return cls(name, Eraser({name: erased.pseudonym}, replaced), after, digest in masks.erased)


def _masks_of(text: str, masks: Masks) -> list[str]:
    """Returns the digits of the masks that the text is stored under, in the forms that privacy.md lists."""
    lower = text.lower()
    escaped = re.sub("[^a-z0-9]", lambda sign: "".join(f"-{byte:02x}" for byte in sign[0].encode()), lower)
    # KubeSpawner 7 instead cuts the name to fit 32, 48 or 63 characters with a hash of it.
    slug, ending = re.sub("[^a-z0-9]+", "-", lower), f"---{hashlib.sha256(lower.encode()).hexdigest()[:8]}"
    slugs = [escaped, *(slug[: room - len(ending)].strip("-") + ending for room in (32, 48, 63))]
    forms = [text, lower, *(lower.replace("@", sign) for sign in ("%40", "_at_")), escaped.replace("-", "_")]
    forms += [prefix + one for prefix in ("", "jupyter-", "claim-") for one in slugs]
    with open_engine(is_large=False, variables=masks.variables) as engine:
        query = "select distinct keyed_digits(form) from unnest(?) as forms (form) where is_private(form) order by 1"
        return [digits for (digits,) in engine.execute(query, forms).fetchall()]
