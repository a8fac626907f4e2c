"""Workspaces that releases wrote, which every later one must open. `python -m tests.test_releases` adds this one's."""

import json
import shutil
import tempfile
from pathlib import Path

import pytest

from finops import __version__
from finops.common.errors import FinopsError
from tests.books import APRIL, MARCH, corrections, done, frozen, month_end
from tests.estate import Estate, near

RELEASES = Path(__file__).with_name("releases")


def write_release(root):
    """Synthetic: a closed month, a correction to it, an adjustment, and every kind of stored input."""
    estate = month_end(root)
    estate.dcgm(0.5, pod="train", day=MARCH, step=600)
    estate.put("pricing/adjustments.csv", f"date,amount,team\n{APRIL},7,a\n")
    done(estate.run(MARCH, APRIL), "close", "2026-03")
    estate.request(day=MARCH, team="b", model_id="ext", spend=30)
    estate.run(MARCH)
    for working_files in ("cache", "locks", "scratch"):
        shutil.rmtree(root / "data" / working_files)
    shutil.make_archive(RELEASES / __version__, "xztar", root, owner="root", group="root")


@pytest.fixture(params=sorted(RELEASES.glob("*.tar.xz")), ids=lambda path: path.name)
def released(request, tmp_path):
    shutil.unpack_archive(request.param, tmp_path, filter="data")
    return Estate.existing(tmp_path)


def test_it_opens_whole(released):
    closed = frozen(released)
    done(released, "verify")
    assert "56.00" in done(released, "report", "teams", "--month", "2026-03")
    # First from what is stored alone, then with the same requests fetched again, which must count once.
    for flags in (["--offline"], []):
        assert released.cli_run(*flags, first=MARCH, last=APRIL, write=False).code == 0
        assert released.teams() == near({"a": 2 * 56 + 7, "b": 2 * 33 + 15, "__idle__": 2 * 84})
        assert corrections(released) == near({"b": 15})
        shutil.rmtree(released.root / "data/usage", ignore_errors=True)
    assert released.gpu_hours("train")[1] == near(12)
    assert frozen(released) == closed


def test_format_1_gains_checksums(estate):
    estate.pod("job", gpus=1, team="a")
    before = estate.run().tables()
    for path in estate.root.glob("data/inputs/*/*/*.sha256"):
        path.unlink()
    marker = estate.put("data/format.json", '{"format_version": 1}')
    assert estate.run(offline=True).tables() == before
    assert json.loads(marker.read_text()) == {"format_version": 2}
    [path] = estate.root.glob("data/inputs/container/*/*.parquet")
    path.write_bytes(path.read_bytes().replace(b"DuckDB", b"Duckdb"))
    with pytest.raises(FinopsError, match="is damaged"):
        estate.run(offline=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        write_release(Path(folder))
