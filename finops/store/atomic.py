"""Writes files so that they are whole or absent, and takes locks between processes."""

import ctypes
import glob
import os
import shutil
import uuid
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

import msgspec
from filelock import FileLock, Timeout

from finops.common.errors import FinopsError

T = TypeVar("T")

LOCK_WAIT_SECONDS = 3600
_AT_FDCWD, _RENAME_EXCHANGE = -100, 2
_unwritten: list[dict[Path, bytes]] = []


def flush(path: Path) -> None:
    """Without a flush, a power cut after a rename can leave an empty file under the new name."""
    with path.open("rb+") as file:
        os.fsync(file.fileno())


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


@contextmanager
def replacing(path: Path, *, is_cache: bool = False) -> Iterator[Path]:
    """Yields a name to write to, and renames it to `path` if the block succeeds. A cache is not flushed to disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.draft")
    try:
        yield draft
        if not is_cache:
            flush(draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


class Drafts:
    """Files and folders are all written under other names before any takes its own. Use this with a lock held."""

    def __init__(self) -> None:
        self._drafts: dict[Path, Path] = {}

    def add(self, path: Path) -> Path:
        """Returns the name to write to."""
        self._drafts[path] = draft = path.with_name(f".{path.name}.draft")
        _clear(draft)
        draft.parent.mkdir(parents=True, exist_ok=True)
        return draft

    def swap_in(self) -> None:
        """Folders go first, so that a file such as the warehouse is never ahead of them."""
        files = [path for draft in self._drafts.values() for path in (draft, *draft.rglob("*")) if path.is_file()]
        # Flushes that wait together share a commit of the file system's journal.
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(flush, files))
        for path in sorted(self._drafts, key=lambda path: self._drafts[path].is_file()):
            _swap_in(self._drafts[path], path)

    def clear(self) -> None:
        with suppress(OSError):
            for draft in self._drafts.values():
                _clear(draft)


def _clear(draft: Path) -> None:
    for leftover in draft.parent.glob(f"{glob.escape(draft.name)}*"):
        remove(leftover)


@contextmanager
def drafting() -> Iterator[Drafts]:
    """Swaps the drafts in if the block succeeds."""
    drafts = Drafts()
    try:
        yield drafts
        drafts.swap_in()
    finally:
        drafts.clear()


def _swap_in(draft: Path, path: Path) -> None:
    if not path.is_dir():
        # A log left by an analyst's writable session belongs to the old database, and must not be replayed on the new.
        path.with_name(f"{path.name}.wal").unlink(missing_ok=True)
        draft.replace(path)
        return
    # Linux exchanges two names in one step, on most file systems.
    exchange = getattr(ctypes.CDLL(None), "renameat2", None) if os.name == "posix" else None
    if not exchange or exchange(_AT_FDCWD, bytes(draft), _AT_FDCWD, bytes(path), _RENAME_EXCHANGE):
        path.rename(draft.with_name(f"{draft.name}.old"))
        draft.rename(path)


def read_json(path: Path, shape: type[T], *, cure: str | None = None) -> T | None:
    """A missing file gives None. So does a damaged one, unless there is a `cure` to refuse it with."""
    try:
        held = _unwritten[-1].get(path) if _unwritten else None
        return msgspec.json.decode(held or path.read_bytes(), type=shape)
    except FileNotFoundError:
        return None
    except (msgspec.DecodeError, UnicodeDecodeError):
        if cure:
            raise FinopsError(f"{path} is damaged. {cure}") from None
        return None


def read_notes(path: Path, entry: type[T]) -> dict[str, T]:
    """Reads a JSON object. A file that is missing or damaged gives an empty one."""
    return read_json(path, dict[str, entry]) or {}  # type: ignore[valid-type]


def write_atomically(path: Path, content: bytes, *, is_cache: bool = False) -> None:
    if _unwritten:
        _unwritten[-1][path] = content
        return
    with replacing(path, is_cache=is_cache) as draft:
        draft.write_bytes(content)


@contextmanager
def notes_in_memory() -> Iterator[None]:
    """Keeps what any thread gives `write_atomically` in memory, where `read_json` finds it, until the block ends.

    The stages take notes as they read, such as the digest of an input. This is for a command that must leave none.
    """
    _unwritten.append({})
    try:
        yield
    finally:
        _unwritten.pop()


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """The system releases the lock when its process dies. One thread may take it again."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(path, timeout=LOCK_WAIT_SECONDS, is_singleton=True):
            yield
    except Timeout:
        raise FinopsError(f"Another run has held {path} for an hour. Let it finish, or stop it.") from None
