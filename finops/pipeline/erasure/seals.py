"""Drafts the closed months without a name, and seals them anew."""

import re
from collections.abc import Mapping
from pathlib import Path

import msgspec
from msgspec.structs import replace

from finops.common.days import iso_time, now
from finops.pipeline.erasure.files import Files
from finops.store import closed as record
from finops.store.atomic import write_atomically
from finops.store.closed import Basis, Close, ClosedMonth, Erasure
from finops.store.digests import checksum, files_below

_YAML_WORD = re.compile(r"""[^\s'",:\[\]{}]+""")


def draft_closes(
    files: Files, closes: list[ClosedMonth], bases: Mapping[str, Basis] | None, holders: set[Path], to: Path
) -> None:
    """Writes only what changes. `bases` replace those of the latest close, which alone are compared with the inputs."""
    previous = None
    for closed in closes:
        draft, close = to / closed.month, closed.close
        for name in close.record_sha256.keys() - {record.EXPORTS}:
            if closed.folder / name in holders:
                erase_kept(files, closed.file(name), draft / name)
        if bases and closed is closes[-1]:
            write_atomically(draft / record.BASES, msgspec.json.encode(bases))
        changed = len(files_below(draft))
        if closed.folder / record.EXPORTS in holders:
            with files.engine.apart() as engine:
                closed.unpack_exports(engine.scratch)
                (engine.scratch / record.MANIFEST).unlink()
                exports = files.erase_folder(engine.scratch)
                close = with_new_exports(files, close, engine.scratch, exports)
                draft.mkdir(parents=True, exist_ok=True)
                record.pack_exports(files_below(engine.scratch), draft / record.EXPORTS)
            changed += len(exports)
        sums = {name: checksum(path) for name, path in files_below(draft).items()}
        if sums or previous != close.previous_manifest:
            close = replace(close, previous_manifest=previous, record_sha256=close.record_sha256 | sums)
            seal(close, closed.seal, changed, draft)
            record.pending_mark(draft).touch()
        previous = checksum(draft / record.MANIFEST) if draft.exists() else closed.seal


def erase_kept(files: Files, path: Path, to: Path) -> None:
    """A rule that spells an address matches its mask, so in settings the address gives way to that."""
    if path.suffix != ".yaml":
        files.erase(path, to)
        return

    def masked(word: re.Match[str]) -> str:
        return str(files.engine.value("select masked(?)", word[0])) if files.eraser.changes(word[0]) else word[0]

    write_atomically(to, files.eraser(_YAML_WORD.sub(masked, path.read_text("utf-8"))).encode())


def with_new_exports(files: Files, close: Close, folder: Path, changed: list[str]) -> Close:
    sums = {files.eraser(name): digest for name, digest in close.exports_sha256.items()}
    return replace(close, exports_sha256=sums | {name: checksum(folder / name) for name in changed})


def seal(close: Close, former: str, changed: int, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    record.write_manifest(replace(close, erasures=[*close.erasures, Erasure(iso_time(now()), former, changed)]), folder)
