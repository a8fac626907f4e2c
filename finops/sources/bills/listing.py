"""Lists the files that a bill's `files` name, in a folder or on S3."""

import glob
import os
import re
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path, PurePosixPath
from typing import TypeVar

from finops.common.errors import ConfigError, SourceError
from finops.config.workspace import Workspace
from finops.sources.bills.layouts import is_side_file
from finops.sources.bills.order import Order
from finops.sources.files import decode_file, text_blocks, whole
from finops.store.erased.fetches import ErasedNames

T = TypeVar("T")

_S3 = "s3://"


@dataclass(frozen=True)
class BillFile:
    name: str
    """The name is the file's path from the workspace, or its s3:// address."""
    stamp: str
    size: int
    modified: datetime
    path: Path
    download: Callable[[Path], None] | None = None
    """A file on S3 is at its `path` only within `on_disk`."""
    stored_name: str = ""
    """Only this masked name is stored, because a path can hold someone's e-mail address."""

    @property
    def folder(self) -> str:
        return self.name.rpartition("/")[0]

    @contextmanager
    def on_disk(self) -> Iterator[Path]:
        """Yields a local path. An error that names a downloaded copy is changed to name the original."""
        if not self.download:
            yield self.path
            return
        try:
            self.download(self.path)
            yield self.path
        except SourceError as error:
            raise type(error)(str(error).replace(str(self.path), self.name)) from None
        finally:
            self.path.unlink(missing_ok=True)

    def read_json(self, decode: Callable[[bytes], T], expected: str) -> T:
        with self.on_disk() as path:
            return decode_file(path, whole(path, text_blocks(path)), decode, expected)


@contextmanager
def open_files(order: Order) -> Iterator[list[BillFile]]:
    """Yields each file once, by name, without side files. Those on S3 can be downloaded within the block."""
    found: dict[object, BillFile] = {}
    with ExitStack() as buckets:
        for written in order.bill.files:
            # A bill is read whole, whichever day is run.
            pattern = re.sub(r"\{(date|year|month|day)\}", "*", written)
            if pattern.startswith(_S3):
                found |= {one.name: one for one in _objects(order, pattern, buckets)}
            else:
                for file in _local_files(order.workspace, pattern):
                    found.setdefault(file.path.resolve(), file)
        files = sorted(found.values(), key=lambda one: one.name)
        query = "select list_transform(cast(? as varchar[]), lambda name: masked(name))"
        masked = order.engine.value(query, [file.name for file in files])
        masked = ErasedNames.of(order.data.root).without(masked, list[str])
        yield [replace(file, stored_name=name) for file, name in zip(files, masked, strict=True)]


def _local_files(workspace: Workspace, pattern: str) -> Iterator[BillFile]:
    literal = workspace.path(pattern)
    names = glob.iglob(str(Path(pattern).expanduser()), root_dir=workspace.root, recursive=True)  # noqa: PTH207
    try:
        for match in [literal] if literal.exists() else [workspace.root / name for name in sorted(names)]:
            paths = _below(match, set()) if match.is_dir() else [] if is_side_file(match.as_posix()) else [match]
            yield from (_local(workspace, path) for path in paths)
    except OSError as error:
        raise SourceError(
            f"{error.filename} cannot be read ({error.strerror}). Check that it is there, and its permissions."
        ) from None


def _below(folder: Path, seen: set[Path]) -> Iterator[Path]:
    """Unlike `rglob`, this follows links and fails on a folder that it may not read."""
    if (real := folder.resolve()) not in seen:
        seen.add(real)
        for path in sorted(path for path in folder.iterdir() if not is_side_file(path.as_posix())):
            yield from _below(path, seen) if path.is_dir() else [path]


def _local(workspace: Workspace, path: Path) -> BillFile:
    status = path.stat()
    shown = path.relative_to(workspace.root) if path.is_relative_to(workspace.root) else path
    name = os.fsencode(shown.as_posix()).decode(errors="backslashreplace")
    stamp = f"{status.st_size}/{status.st_mtime_ns}/{status.st_ctime_ns}"
    return BillFile(name, stamp, status.st_size, datetime.fromtimestamp(status.st_mtime, UTC), path)


def _objects(order: Order, pattern: str, buckets: ExitStack) -> Iterator[BillFile]:
    bill = order.bill.name
    try:
        from finops.sources.bucket import open_bucket
    except ImportError:
        raise ConfigError(f"bill {bill}: reading from S3 needs boto3. Install finops with the extra `s3`.") from None
    name, _, keys = pattern.removeprefix(_S3).rstrip("/").partition("/")
    server = order.bill.s3 or order.workspace.settings.s3
    assert server, "the settings are checked for one"
    bucket = buckets.enter_context(open_bucket(order.workspace, server, name, bill=bill))
    start, *wild = re.split(r"(\*\*/?|\*|\?)", keys)
    signs = {"**/": "(.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
    # As in a folder, bills/aws does not take in bills/aws-old.
    wanted = re.escape(start) + "".join(signs.get(part) or re.escape(part) for part in wild) + "(/.*)?"
    listed = [one for one in bucket.objects(start) if not keys or re.fullmatch(wanted, one[0], re.S)]
    folders = {str(parent) for key, *_ in listed for parent in PurePosixPath(key).parents}
    for key, etag, size, modified in listed:
        steps = [key, *(str(one) for one in PurePosixPath(key).parents[:-1] if len(str(one)) > len(start))]
        if not any(map(is_side_file, steps)) and (size or key not in folders):
            copy, download = order.engine.scratch / uuid.uuid4().hex, partial(bucket.download, key, etag)
            yield BillFile(f"{_S3}{name}/{key}", f"{size}/{etag}", size, modified, copy, download)
