"""In format 4 a close keeps stable digests of its inputs. Before it, they came from DuckDB's `hash()`.

A close is frozen, so the stable digest for each of its old ones is kept in a file beside it.
"""

from contextlib import suppress
from pathlib import Path

import msgspec

from finops.common.days import month_of
from finops.common.errors import FinopsError, UpstreamChangedError
from finops.common.progress import counted
from finops.config.workspace import Workspace
from finops.engine.database import open_engine
from finops.store.atomic import read_notes, write_atomically
from finops.store.closed import Basis, ClosedMonth
from finops.store.datasets import OPTIONAL_COLUMNS, SCHEMAS
from finops.store.hash_probe import FIRST_PROBE, hash_probe
from finops.store.input_versions import UNKNOWN, InputVersion, current_version
from finops.store.inputs import DamagedInputError, Partition, unchanged
from finops.store.migrations.older_closes import had_late_data, stored_bases
from finops.store.snapshots import read_manifest

_ADDED = ("gpu_annotations", "ending", "call_role", "link_key", "parent_key", "reporter_key", "is_aside")
"""The old digest has a third part for these optional columns, if any row has a value in them."""


def add_stable_digests(workspace: Workspace) -> None:
    """Only the latest close is compared with the inputs, as it has the bases of all months before it."""
    # The run that needs a damaged close reports it, and its digests are translated once it is restored.
    with suppress(FinopsError):
        if latest := max(workspace.data_dir.glob("closed/????-??"), default=None):
            read_bases(workspace.data_dir, ClosedMonth.read(latest))


def read_bases(data_dir: Path, closed: ClosedMonth) -> dict[str, Basis]:
    """Returns a close's bases in today's shape. It translates what a backup has brought back since the upgrade."""
    path = closed.folder.with_name("stable_digests.json")
    known, bases = read_notes(path, InputVersion), {}
    for month, basis in stored_bases(closed).items():
        inputs = {name: one for name, one in basis.inputs.items() if isinstance(one, InputVersion)}
        new = {}
        for name, digest in counted(basis.digests.items(), f"inputs of {month} upgraded"):
            last = known.get(key := f"{name} {digest}", UNKNOWN)
            version = _translate(Partition.named(data_dir, name), digest, last, closed)
            inputs[name] = version if version.digest else UNKNOWN
            if version != last:
                new[key] = version
        if new:
            write_atomically(path, msgspec.json.encode(known := known | new))
        bases[month] = Basis(inputs, basis.as_of or closed.month)
    return bases


def _translate(partition: Partition, digest: str, last: InputVersion, closed: ClosedMonth) -> InputVersion:
    """A file that lacks the old digest gets a version without a digest, and is read again once it changes."""
    with suppress(DamagedInputError):
        while not last.digest and (stored := partition.stored()) and stored.checksum != last.checksum:
            with suppress(UpstreamChangedError), unchanged({partition: stored.digest}):
                is_same = _has_digest(partition, digest, closed)
                return current_version(partition) if is_same else InputVersion(stored.checksum, "")
    return last


def _has_digest(partition: Partition, digest: str, closed: ClosedMonth) -> bool:
    with open_engine(is_large=False) as engine:
        found: str = engine.value(f"select {_old_digest(partition.dataset)} from ({partition.query()})")
    if hash_probe() == FIRST_PROBE:
        return found == digest
    # DuckDB was upgraded first. That leaves the count of rows, and what the last run of the earlier release noted.
    month = month_of(partition.day)
    revised = read_manifest(partition.data_dir / "revised" / month)
    is_as_long = found.partition("/")[0] == digest.partition("/")[0]
    return is_as_long and not (revised and had_late_data(closed, month, revised.notes))


def _old_digest(dataset: str) -> str:
    names = SCHEMAS[dataset].names
    row = f"hash({', '.join(name for name in names if name not in OPTIONAL_COLUMNS)})"
    parts = ["count(*)", "'/'", f"sum({row})"]
    if added := [name for name in names if name in _ADDED]:
        is_set = " or ".join(f"{name} is not null" for name in added)
        parts.append(f"'/' || sum(case when {is_set} then hash({row}, {', '.join(added)}) end)")
    return f"concat({', '.join(parts)})"
