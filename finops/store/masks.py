"""Keeps the workspace's secret key, without which nobody can confirm a guess at what a mask or pseudonym stands for."""

import hmac
import secrets
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import duckdb
import msgspec
import pyarrow as pa
import pyarrow.parquet as pq

from finops.common.errors import FinopsError
from finops.common.person_name import Name
from finops.common.progress import counted
from finops.engine.database import open_engine, quote_name, scan
from finops.store.atomic import read_json, replacing

KEYED_NOTE = "has_mask_key"
"""Each stored input says that a key made its masks, so that a lost key is told from one that never existed."""
ERASED_MARK = "inputs/has_erased_names"
"""This file of the data folder says that the key also recognises erased names, so that its loss shows."""
_BUCKET_DIGITS = 3


class Erased(msgspec.Struct):
    shape: list[str]
    pseudonym: list[str]


class Masks(msgspec.Struct):
    key: str = ""
    kept: list[str] = []
    """These masks, given by their digits, were stored before the key existed. The names behind them keep them."""
    erased: dict[str, Erased] = {}
    """This has each erased name by its digest, in the order of their erasure."""
    replaced: dict[str, str] = {}
    """This has the digits of each mask that was erased, and the random ones that stand in their place."""

    def digest_of(self, name: Name) -> str:
        return hmac.digest(self.key.encode(), " ".join(name.words).encode(errors="replace"), "sha256").hex()

    @property
    def variables(self) -> dict[str, object]:
        """`sql/privacy.macros.sql` reads these. The kept masks are in buckets, as a macro cannot join a table."""
        variables: dict[str, object] = {"mask_key": self.key}
        if self.replaced:
            variables["replaced_masks"] = msgspec.json.encode(self.replaced).decode()
        if not self.kept:
            return variables
        buckets: list[list[str]] = [[] for _ in range(16**_BUCKET_DIGITS)]
        for digits in self.kept:
            buckets[int(digits[:_BUCKET_DIGITS], 16)].append(digits)
        return variables | {"kept_masks": ",".join(" ".join(bucket) for bucket in buckets)}

    def save(self, data_dir: Path) -> None:
        with replacing(_path(data_dir)) as draft:
            draft.touch(0o660)
            draft.write_bytes(msgspec.json.encode(self))


def _path(data_dir: Path) -> Path:
    return data_dir / "inputs" / "mask_key.json"


def saved_masks(data_dir: Path) -> Masks | None:
    masks = read_json(_path(data_dir), Masks, cure="Restore it from a backup.")
    return masks if masks and masks.key else None


def new_masks(data_dir: Path) -> Masks:
    """Makes a key. It refuses if a lost key has masked something, as the same people would get second names."""
    path, kept = _path(data_dir), set()
    if (data_dir / ERASED_MARK).exists() and not path.exists():
        raise FinopsError(
            f"{path} is missing, and without it a fetch would store the erased names again. Restore it from a backup. "
            "If there is none, write {} into it to start a new key, and erase those names again."
        )
    for file, found, is_keyed in _stored_masks(data_dir):
        if is_keyed and not path.exists():
            raise FinopsError(
                f"{path} is missing, and {file} has names that were masked with it. Restore it from a backup. If there "
                "is none, write {} into it to start a new key, under which those names get other masks."
            )
        kept.update(found)
    return Masks(secrets.token_hex(32), sorted(kept))


def _stored_masks(data_dir: Path) -> Iterator[tuple[Path, list[str], bool]]:
    files = [file for folder in ("inputs", "closed", "filled_tags") for file in (data_dir / folder).rglob("*.parquet")]
    if not files:
        return
    with open_engine() as engine:
        for file in counted(files, "stored files searched for masks"):
            # The run that needs a damaged file reports it.
            with suppress(pa.ArrowException, OSError, UnicodeDecodeError, duckdb.Error), file.open("rb") as content:
                footer = pq.read_metadata(content)
                texts = [quote_name(one.name) for one in footer.schema.to_arrow_schema() if one.type == pa.string()]
                query = (
                    f"select distinct unnest(mask_digits(concat_ws(' ', '', {', '.join(texts)}))) from {scan([file])}"
                )
                if found := [digits for (digits,) in engine.execute(query).fetchall()]:
                    yield file, found, KEYED_NOTE.encode() in (footer.metadata or {})
