"""Saved files are read whatever their compression, or refused by its name."""

import bz2
import gzip
import lzma
import shutil
from pathlib import Path

import pyarrow as pa
import pytest

from finops.common.errors import SourceError
from finops.sources.files import text_blocks

LOG = b'{"request_id": "a"}\n' * 100
PACKERS = {
    "gzip": gzip.compress,
    "xz": lzma.compress,
    "bz2": bz2.compress,
    "zstd": lambda content: pa.compress(content, "zstd", asbytes=True),
    "pzstd": lambda content: b"\x50\x2a\x4d\x18\x04\0\0\0size" + pa.compress(content, "zstd", asbytes=True),
    "lz4": lambda content: pa.compress(content, "lz4", asbytes=True),
}


@pytest.mark.parametrize("pack", PACKERS.values(), ids=PACKERS)
def test_every_part_is_read_and_a_cut_is_noticed(tmp_path, pack):
    path = tmp_path / "log"
    path.write_bytes(pack(LOG) + pack(LOG))
    assert b"".join(text_blocks(path)) == LOG * 2
    path.write_bytes(pack(LOG) + pack(LOG)[:-5])
    with pytest.raises(SourceError, match="is cut off"):
        list(text_blocks(path))


@pytest.mark.parametrize(("kind", "name"), [("zip", "zip or Excel"), ("tar", "tar"), ("gztar", "tar")])
def test_an_archive_is_named(tmp_path, kind, name):
    (tmp_path / "log").write_bytes(LOG)
    path = Path(shutil.make_archive(tmp_path / "logs", kind, tmp_path, "log"))
    with pytest.raises(SourceError, match=f"holds {name} data. Unpack it"):
        list(text_blocks(path))


@pytest.mark.parametrize(("start", "name"), [(b"LZIP\x01", "lz"), (b"\x89LZO\0\r\n\x1a\n", "lzo")])
def test_a_compression_that_is_not_read_is_named(tmp_path, start, name):
    (tmp_path / "log").write_bytes(start + LOG)
    with pytest.raises(SourceError, match=f"holds {name} data. Unpack it"):
        list(text_blocks(tmp_path / "log"))


@pytest.mark.parametrize("text", [b"MZ_team,tokens\n", b"x" * 256 + "mustard,Málaga\n".encode() * 9])
def test_text_that_begins_like_an_archive_is_read(tmp_path, text):
    (tmp_path / "log").write_bytes(text)
    assert b"".join(text_blocks(tmp_path / "log")) == text
