"""Finds the saved files of a day, and reads them whatever their compression or encoding."""

import codecs
import glob
import io
import json
import lzma
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from datetime import date, datetime
from functools import cache
from pathlib import Path
from typing import TypeVar

import filetype
import msgspec
import pyarrow as pa
from isal import igzip
from isal.igzip_lib import IsalError

from finops.common.days import finished_hours
from finops.common.errors import SourceError
from finops.config.workspace import Workspace
from finops.sources.http import is_html
from finops.store.atomic import locked, read_notes, write_atomically
from finops.store.digests import fingerprint

T = TypeVar("T")

BLOCK_BYTES = 8 * 2**20
MAX_DOCUMENT_BYTES = 2**30
MAX_FILE_BYTES = 64 * 2**30
_LEAST_BLANK_BYTES = 2**20
_COARSEST_CLOCK_SECONDS = 2
_PLACEHOLDERS = ("{date}", "{day}")
_PACKINGS = [
    filetype.get_type(ext=one) for one in ("gz", "zst", "xz", "bz2", "lz4", "zip", "tar", "7z", "rar", "Z", "lz", "lzo")
]


def is_dated(patterns: Sequence[str]) -> bool:
    return all(any(placeholder in pattern for placeholder in _PLACEHOLDERS) for pattern in patterns)


def filled_in(pattern: str, day: date) -> str:
    for name, value in {"date": day, "year": day.year, "month": day.month, "day": day.day}.items():
        pattern = pattern.replace(f"{{{name}}}", str(value))
    return pattern


def find_files(workspace: Workspace, patterns: Sequence[str], day: date) -> list[Path]:
    """A folder that matches stands for all the files below it."""
    found: set[Path] = set()
    for pattern in (filled_in(pattern, day) for pattern in patterns):
        for match in glob.glob(str(Path(pattern).expanduser()), root_dir=workspace.root, recursive=True):  # noqa: PTH207
            path = workspace.root / match
            found.update(path.rglob("[!.]*") if path.is_dir() else [path])
    return sorted(path for path in found if not path.is_dir())


def cut_off(path: Path) -> SourceError:
    return SourceError(f"{path} is cut off or damaged. Save it again, or move it out of the `files` pattern.")


def raw_blocks(path: Path) -> Iterator[bytes]:
    try:
        with path.open("rb") as file, _unpacked(file) as stream:
            size = 0
            while block := stream.read(BLOCK_BYTES):
                if not size:
                    _refuse_packed(path, block)
                _refuse_blank(path, block)
                size += len(block)
                if size > MAX_FILE_BYTES:
                    raise SourceError(f"{path} holds more than {MAX_FILE_BYTES >> 30} GiB. Split it.")
                yield block
    except (EOFError, IsalError, lzma.LZMAError, pa.ArrowInvalid):  # type: ignore[misc]
        raise cut_off(path) from None
    except OSError as error:
        # Only the system's errors have a number; the others are a decompressor's.
        if error.errno is None:
            raise cut_off(path) from None
        raise SourceError(f"{path} cannot be read ({error.strerror}). Check its permissions.") from None


def _unpacked(file: io.BufferedReader) -> AbstractContextManager[io.BufferedIOBase]:
    match _packing(file.peek()):
        case "gz":
            # isal is four times as fast as the standard library.
            return igzip.GzipFile(fileobj=file)  # type: ignore[no-untyped-call]
        case "xz":
            return lzma.LZMAFile(file)
        case "zst" | "lz4" | "bz2" as extension:
            stream: io.BufferedIOBase = pa.CompressedInputStream(file, {"zst": "zstd"}.get(extension, extension))
            return stream
    return file


def _packing(head: bytes) -> str | None:
    """Returns the usual extension of the format. A tar file is known by a word that text can have too, and a NUL."""
    found = filetype.match(head, _PACKINGS)
    return found.extension if found and (found.extension != "tar" or b"\0" in head[:512]) else None


def _refuse_packed(path: Path, head: bytes) -> None:
    if packing := _packing(head):
        name = "zip or Excel" if packing == "zip" else packing
        raise SourceError(
            f"{path} holds {name} data. Unpack it, or move it out of the `files` pattern. "
            "A file may be plain, or compressed once with gzip, zstd, xz, bz2 or lz4."
        )


def _refuse_blank(path: Path, block: bytes) -> None:
    """A small packed file can hold billions of blank lines. A sample tells, as no real text is 99 % white space."""
    sample = block[::251]
    if len(block) >= _LEAST_BLANK_BYTES and 100 * len(sample.translate(None, b" \t\r\n")) < len(sample):
        raise SourceError(
            f"{path} holds megabytes of blank lines or spaces. Remove them, or move it out of the `files` pattern."
        )


def text_blocks(path: Path) -> Iterator[bytes]:
    """Yields the content without a byte-order mark, with UTF-16 turned into UTF-8."""
    decoder = None
    for index, block in enumerate(raw_blocks(path)):
        if index == 0 and (encoding := json.detect_encoding(block)).startswith("utf-16"):
            decoder = codecs.getincrementaldecoder(encoding)(errors="replace")
        if decoder:
            block = decoder.decode(block).encode()
        if index == 0:
            block = block.removeprefix(codecs.BOM_UTF8)
            if is_html(block):
                raise SourceError(f"{path} is an HTML page, probably a saved error. Save the API's answer again.")
        yield block


def limited(path: Path, blocks: Iterator[bytes]) -> Iterator[bytes]:
    """Passes on the blocks of one document, and refuses it if it is too large to hold in memory."""
    size = 0
    for block in blocks:
        size += len(block)
        if size > MAX_DOCUMENT_BYTES:
            raise SourceError(f"{path} is one document of more than {MAX_DOCUMENT_BYTES >> 20} MiB. Split it.")
        yield block


def whole(path: Path, blocks: Iterator[bytes]) -> bytes:
    return b"".join(limited(path, blocks))


def decode_file(path: Path, content: bytes, decode: Callable[[bytes], T], expected: str) -> T:
    """The decoder's own message is left out, as it may quote the file."""
    try:
        return decode(content)
    except msgspec.ValidationError:
        raise SourceError(f"{path} is not {expected}. Narrow the `files` pattern, or save it again.") from None
    except RecursionError:
        raise SourceError(
            f"{path} is nested too deeply to be {expected}. Move it out of the `files` pattern."
        ) from None
    except (msgspec.DecodeError, UnicodeDecodeError):
        if content.lstrip()[:1] in (b"{", b"[", b""):
            raise cut_off(path) from None
        raise SourceError(f"{path} is not JSON, probably a saved error. It should be {expected}.") from None


def file_stamp(path: Path) -> str:
    """Returns a text that changes whenever the file does, even if its size and its modification time are kept."""
    try:
        status = path.stat()
    except OSError:
        return "absent"
    # Where times are whole seconds, as on Lustre, a file that has just changed can change again and keep its times.
    is_unsettled = status.st_ctime_ns % 10**9 == 0 and abs(time.time() - status.st_ctime) < _COARSEST_CLOCK_SECONDS
    changed_at = time.time_ns() if is_unsettled else status.st_ctime_ns
    return f"{status.st_ino}/{status.st_size}/{status.st_mtime_ns}/{changed_at}"


class _Entry(msgspec.Struct, array_like=True):
    stamp: str
    first: datetime
    last: datetime


class FileIndex:
    """Remembers which times each unchanged file covers, so that a day reads only the files that can hold it."""

    def __init__(self, path: Path, since: datetime | None = None) -> None:
        self._path, self.since = path, since
        """With `since`, a reader may leave out what lies before that time."""
        self._entries = read_notes(path, _Entry)
        self._recorded: dict[str, _Entry] = {}
        self.stamp = cache(file_stamp)
        """A stamp is taken before its file is read and then kept, so that a file that grows meanwhile is read again."""

    def span(self, file: Path) -> tuple[datetime, datetime] | None:
        stamp, entry = self.stamp(file), self._entries.get(fingerprint(file))
        return (entry.first, entry.last) if entry and entry.stamp == stamp else None

    def may_hold(self, file: Path, start: datetime, end: datetime) -> bool:
        span, start = self.span(file), max(start, self.since or start)
        # A file holds nothing of the time after it was written.
        if self.since and file.stat().st_mtime < self.since.timestamp():
            return False
        return span is None or (span[0] < end and span[1] >= start)

    def hours_of(self, day: date) -> list[datetime]:
        """Returns the hours to ask a server for."""
        return [hour for hour in finished_hours(day) if hour >= (self.since or hour)]

    def record(self, file: Path, first: datetime, last: datetime) -> None:
        # The path is not kept, as it can hold someone's name.
        key = fingerprint(file)
        self._entries[key] = self._recorded[key] = _Entry(self.stamp(file), first, last)

    def save(self) -> None:
        """Keeps what other days have recorded meanwhile."""
        if self._recorded:
            with locked(self._path.with_suffix(".lock")):
                write_atomically(self._path, msgspec.json.encode(read_notes(self._path, _Entry) | self._recorded))
