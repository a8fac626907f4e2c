"""The digest that a close keeps of an input depends on its rows alone."""

import hashlib
import struct
from datetime import date, datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from finops.store.datasets import SCHEMAS
from finops.store.input_versions import current_version, has_changed
from finops.store.inputs import Partition
from tests.support.month_end import MARCH
from tests.support.other_duckdb import with_other_hash

SECOND = datetime(1970, 1, 1, 0, 0, 1)  # noqa: DTZ001
[HALF] = struct.unpack("q", struct.pack("d", 0.5))


def store(folder, dataset, *rows):
    partition = Partition(folder, dataset, "source", date(2026, 3, 1))
    partition.path.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.Table.from_pylist(list(rows), SCHEMAS[dataset]), partition.path)
    return partition


@pytest.mark.parametrize(
    ("dataset", "row", "text"),
    [
        (
            "sample",
            {"hour": SECOND, "metric": "é", "times_ms": [], "readings": [0.5, None]},
            f"hour=1000000 metric=2:é readings=2:{HALF}, times_ms=0:",
        ),
        (
            "request",
            {"request_key": 2**64 - 1, "spend": 0.5, "user_id": "ann"},
            f"request_key={2**64 - 1} spend={HALF}",
        ),
        (
            "bill",
            {"day": date(2026, 3, 2), "billed_cost": Decimal("1.5"), "is_unused": False},
            "billed_cost=1.500000000000000000 day=2026-03-02 is_unused=false",
        ),
    ],
)
def test_the_digest_is_a_sum_of_md5s(tmp_path, dataset, row, text):
    each = int(hashlib.md5(text.encode()).hexdigest()[:16], 16)
    assert current_version(store(tmp_path, dataset, row, row)).digest == f"2/{2 * each}"


def test_the_order_of_rows_is_no_change_and_swapped_values_are(tmp_path):
    first, second = {"account": "a", "parent": "x"}, {"account": "b", "parent": "y"}
    closed = current_version(store(tmp_path, "account", first, second))
    assert not has_changed(store(tmp_path, "account", second, first), closed)
    assert has_changed(store(tmp_path, "account", first | {"parent": "y"}, second | {"parent": "x"}), closed)


def test_another_hash_function_is_no_late_data(closed):
    log = Partition.named(closed.root / "data", f"request/g1/{MARCH}")
    before = log.stored()
    closed.hardware["sites"]["lab"]["energy_price_kwh"] = 2.5
    closed.write()
    # A second file gives the stored input other notes, so its checksum cannot vouch for its rows.
    closed.put(f"in/g1/{MARCH}-copy", next(closed.root.glob(f"in/g1/{MARCH}*")).read_text())
    with_other_hash(closed, "run", "--from", MARCH, "--to", MARCH)
    assert before.digest not in log.cache.read_text(), "the function was another"
    assert log.stored().checksum != before.checksum
    assert closed.sql("select cause, sum(amount) from corrections group by 1") == [("price book", pytest.approx(36))]
    assert closed.sql("select code from findings where code like 'closed_month%'") == []
    with_other_hash(closed, "verify")
