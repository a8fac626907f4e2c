"""Writes that are whole or absent, and locks between processes."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from finops.errors import FinopsError

LOCK_WAIT_SECONDS = 3600


def flush(path: Path) -> None:
    """Without it, a power cut after a rename can leave an empty file under the new name."""
    with path.open("rb+") as file:
        os.fsync(file.fileno())


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a name to write to, and renames it to `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.draft")
    try:
        yield draft
        flush(draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_atomically(path: Path, content: bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content)


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """The system releases the lock when its process dies. One thread may take it again."""
    path.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(path, timeout=LOCK_WAIT_SECONDS, is_singleton=True)
    try:
        lock.acquire()
    except Timeout:
        raise FinopsError(f"Another run has held {path} for an hour. Let it finish, or stop it.") from None
    try:
        yield
    finally:
        lock.release()
