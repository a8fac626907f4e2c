"""A synthetic person in every kind of source, and a search for her that shares no code with the erasure."""

import io
import re
import zipfile

import duckdb
import pyarrow.parquet as pq

from tests.support.bills import charge, deliver
from tests.support.estate import near
from tests.support.kubernetes import scraped_node, scraped_pod
from tests.support.month_end import APRIL, MARCH, done, month_end
from tests.support.slurm import COLUMNS, job, sacct

NAME = "Zofia.Quillfeather"
ADDRESS = "zofia.quillfeather@example.com"
POD = "jupyter-zofia-quillfeather"
SOURCES = ("in", "sacct", "bills")
"""These folders have the saved files, which are the user's."""
# A day of month_end has 56 for a, 28 + 5 for b and 84 idle. On c1 her two pods hold a GPU of 28 and a core of 2.8 for
# b. On k8s she holds a GPU of 28 for k, and on hpc half a node for half a day, which is 42. Her request and her
# account cost 2 and 9. Her quarter of Lustre costs 25, and is no listed team's.
DAILY = {
    "a": 56,
    "b": 33 + 28 + 2.8 + 2,
    "k": 28 + 9,
    "h": 42,
    "__idle__": 84 - 28 - 2.8 + 140 + 126 + 75,
    "__unowned__": 25,
}
LATE = 15


def with_a_person(root):
    """March is closed, and April has a correction for a late request."""
    estate = month_end(root)
    estate.nodes += [f"{name},n1,box,lab,2026-01-01,,," for name in ("k8s", "hpc")]
    estate.settings["clusters"] += [{"name": "k8s"}, {"name": "hpc", "slurm": {"files": "sacct/{date}*"}}]
    estate.settings["dimensions"] = [{"name": "who", "label": "owner", "gateway_tag": "who:", "slurm_field": "user"}]
    lustre = {"site": "lab", "in_service": "2026-01-01", "unit": "TiB", "capacity": 100}
    estate.hardware["services"] = {"lustre": lustre | {"opex_per_year": {"lease": 36500}}}
    estate.settings["meters"] = [{"service": "lustre", "files": "in/lustre/{date}.csv"}]
    estate.settings["teams"]["only_listed"] = True
    estate.settings["teams"]["directory"] |= {"b": {}, "h": {}, "k": {}}
    estate.put("sql/pods.sql", "select distinct workload from workload_cost")
    for day in (MARCH, APRIL):
        estate.pod(POD, gpus=1, team="b", labels={"owner": "Zofia_Quillfeather"}, day=day)
        estate.dcgm(0.5, pod=POD, day=day, step=600)
        estate.pod("zofiaquillfeather", cores=1, team="b", labels={"owner": ADDRESS}, day=day)
        scraped_node(estate, cluster="k8s", day=day)
        labels = {"owner": "zofia-2equillfeather", "mail": ADDRESS}
        scraped_pod(estate, "train-zofia-quillfeather-0", gpus=1, team="k", labels=labels, cluster="k8s", day=day)
        estate.put(f"sacct/{day}.txt", sacct(job(1, "h", day=day, User=NAME.lower()), columns=f"{COLUMNS}|User"))
        estate.request(day=day, team="b", model_id="ext", spend=4, request_tags=["who:Zofia Quillfeather"])
        estate.put(f"in/lustre/{day}.csv", f"team,quantity\nscratch-{NAME},25\n")
    charges = [charge(9, day, account=f"{NAME}-sandbox", tags={"team": "k"}) for day in (MARCH, APRIL)]
    deliver(estate, *charges, file=f"from-{NAME}.csv")
    done(estate.run(MARCH, APRIL, depth="settled"), "close", "2026-03")
    estate.request(day=MARCH, team="b", model_id="ext", spend=2 * LATE)
    return estate.run(MARCH)


def assert_amounts(estate):
    assert estate.teams(where=f"day = '{MARCH}'") == near(DAILY)
    assert estate.teams(where=f"day = '{APRIL}'") == near(DAILY | {"b": DAILY["b"] + LATE})
    assert estate.sql("select team, cause, amount from corrections") == [("b", "late data", LATE)]
    # Her GPU is half used on both days only while OpenCost and DCGM agree on the name of her pod.
    assert estate.one("select sum(used_hours) from workload_cost where resource = 'gpu' and team = 'b'") == near(24)


def text_of(name, content):
    parts = [name, content.decode("latin-1")]
    if content.startswith(b"PAR1"):
        file = pq.ParquetFile(io.BytesIO(content))
        parts += [repr(file.read().to_pylist()), repr(file.metadata.metadata)]
    elif content.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            parts += [text_of(member, archive.read(member)) for member in archive.namelist()]
    return "\n".join(parts)


def holders(root, pattern="zofia|quillfeather"):
    """The files and folders with the text, but for the saved files of the sources."""
    found = []
    for path in root.rglob("*"):
        if (name := path.relative_to(root)).parts[0] not in SOURCES:
            text = text_of(str(name), path.read_bytes() if path.is_file() else b"")
            if path.suffix == ".duckdb":
                with duckdb.connect(path, read_only=True) as connection:
                    tables = connection.execute("select schema_name, table_name from duckdb_tables()").fetchall()
                    text += repr(
                        [connection.sql(f"from {'.'.join(one)}").to_arrow_table().to_pylist() for one in tables]
                    )
            found += [str(name)] * bool(re.search(pattern, text, re.I))
    return sorted(found)
