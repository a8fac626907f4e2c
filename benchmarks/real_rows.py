"""A night of LiteLLM rows at their real size, from files and from PostgreSQL, on an estate of a few pods.

litellm_row.json is a spend row that LiteLLM 1.108.22 wrote for a made-up request. Each copy has its own id and time.
"""

import argparse
import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

import msgspec
import psycopg

from benchmarks.large_estate import MODELS, Size
from benchmarks.large_night import NIGHT, estate, floor_of, run_days, show
from finops.common.days import DAY, midnight
from tests.support.servers import real_postgres

ROW = json.loads(Path(__file__).with_name("litellm_row.json").read_bytes())
_FILES = 24
_TYPES = {"startTime": "timestamp(3)", "metadata": "jsonb", "request_tags": "jsonb", "spend": "float8"}
_TYPES |= dict.fromkeys(("prompt_tokens", "completion_tokens", "total_tokens"), "integer")


def rows_of(numbers: range, count: int) -> Iterator[dict]:
    for number in numbers:
        started = (midnight(NIGHT) + DAY * number / count).replace(tzinfo=None).isoformat()
        own = {"request_id": f"chatcmpl-{number:032x}", "startTime": started, "model_id": f"llm-{number % MODELS}"}
        yield ROW | own


def write_files(folder: Path, count: int, *, as_text: bool) -> None:
    """LiteLLM's logger has its JSON columns as text, and its API and its callbacks as objects."""
    parsed = {} if as_text else {name: msgspec.Raw(ROW[name].encode()) for name in ("metadata", "request_tags")}
    shutil.rmtree(folder)
    folder.mkdir()
    for file in range(_FILES):
        rows = rows_of(range(file * count // _FILES, (file + 1) * count // _FILES), count)
        with (folder / f"{file}.jsonl").open("wb") as log:
            log.writelines(msgspec.json.encode(row | parsed) + b"\n" for row in rows)


def fill_table(address: str, count: int) -> None:
    columns = ", ".join(f'"{name}" {_TYPES.get(name, "text")}' for name in ROW)
    with psycopg.connect(address) as connection:
        connection.execute(f'create table "LiteLLM_SpendLogs" ({columns})')
        with connection.cursor().copy('copy "LiteLLM_SpendLogs" from stdin') as copy:
            for row in rows_of(range(count), count):
                copy.write_row(list(row.values()))
        connection.execute('create index on "LiteLLM_SpendLogs" ("startTime"); analyze')


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=300_000)
    count = parser.parse_args().rows
    size = Size(containers=1024, requests=24, hours=1, scrape_seconds=600)
    with tempfile.TemporaryDirectory() as temporary, real_postgres() as address:
        root = estate(Path(temporary), size)
        files = root / "in" / str(NIGHT)
        show("Without these rows", run_days(root, NIGHT, NIGHT))
        for title, as_text in {"Files, metadata as objects": False, "Files, metadata as text": True}.items():
            write_files(files / "litellm", count, as_text=as_text)
            gigabytes = sum(path.stat().st_size for path in files.glob("litellm/*")) / 1e9
            floor = floor_of(files)
            show(title, run_days(estate(root, size), NIGHT, NIGHT), f"{gigabytes:.1f} GB, parsed in {floor:.1f} s")
        fill_table(address, count)
        os.environ["LITELLM_DB"] = address
        settings = json.loads((estate(root, size) / "finops.yaml").read_text())
        settings["gateways"] = [{"name": "main", "format": "litellm", "database_url_env": "LITELLM_DB"}]
        (root / "finops.yaml").write_text(json.dumps(settings))
        show("PostgreSQL, on the same cores", run_days(root, NIGHT, NIGHT))


if __name__ == "__main__":
    main()
