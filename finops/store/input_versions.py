"""Names the version of a stored input that a close rests on, in a way that outlasts any upgrade of DuckDB.

This takes much longer than `Stored.digest`. So it is done only at a close, and when a closed month's file has changed.
"""

from contextlib import nullcontext, suppress

import msgspec
import pyarrow as pa

from finops.common.errors import UpstreamChangedError
from finops.engine.database import Engine, open_engine
from finops.store.atomic import read_notes, write_atomically
from finops.store.datasets import SCHEMAS
from finops.store.inputs import Partition, unchanged

_WITHOUT_EFFECT = (
    *("key_alias", "user_id", "tags_with_masks", "id_source", "starts_at", "eligible_at", "job_user", "job_name"),
)
"""These columns serve only a dimension, a wait or the next merge. No amount follows them, so they are no late data."""


class InputVersion(msgspec.Struct, frozen=True):
    checksum: str
    """This is the SHA-256 of the file."""
    digest: str
    """This stands for the rows in any order, so it stays when the same rows are fetched again."""


UNKNOWN = InputVersion("", "")
"""This stands for rows that were replaced before their digest was taken. It matches no input."""


def current_version(partition: Partition, known: InputVersion = UNKNOWN, engine: Engine | None = None) -> InputVersion:
    """Reads the rows only if the file is neither `known` nor in the cache. A missing file gives UNKNOWN."""
    cache = partition.cache.with_suffix(".stable.json")
    while stored := partition.stored():
        if stored.checksum == known.checksum:
            return known
        if digest := read_notes(cache, str).get(stored.checksum):
            return InputVersion(stored.checksum, digest)
        with suppress(UpstreamChangedError):
            with unchanged({partition: stored.digest}), nullcontext(engine) if engine else open_engine() as reader:
                partition.check()
                digest = reader.value(f"select {_digest(partition.dataset)} from ({partition.query()})")
            write_atomically(cache, msgspec.json.encode({stored.checksum: digest}))
            return InputVersion(stored.checksum, digest)
    return UNKNOWN


def has_changed(partition: Partition, known: InputVersion) -> bool:
    return known == UNKNOWN or current_version(partition, known).digest != known.digest


def _digest(dataset: str) -> str:
    """Returns SQL for the count of rows and the sum of 64 bits of each one's MD5.

    Closes keep the result, so it must not change. A null is left out, so that a later release can add a column.
    """
    fields = sorted((one for one in SCHEMAS[dataset] if one.name not in _WITHOUT_EFFECT), key=lambda one: one.name)
    cells = ", ".join(f"'{one.name}=' || {_text(one.name, one.type)}" for one in fields)
    return f"concat(count(*), '/', sum(cast('0x' || left(md5(concat_ws(' ', {cells})), 16) as ubigint)))"


def _text(value: str, kind: pa.DataType) -> str:
    """Returns SQL that spells a value without DuckDB's own formats for lists, times and floating-point numbers."""
    if pa.types.is_list(kind):
        items = f"list_transform({value}, lambda item: concat({_text('item', kind.value_type)}))"
        return f"len({value}) || ':' || concat(array_to_string({items}, ','))"
    if pa.types.is_string(kind):
        return f"strlen({value}) || ':' || {value}"
    if pa.types.is_timestamp(kind):
        return f"epoch_us({value})"
    if pa.types.is_floating(kind):
        return f"cast(cast(cast({value} as double) as bit) as bigint)"
    return f"cast({value} as decimal(38, 18))" if pa.types.is_decimal(kind) else value
