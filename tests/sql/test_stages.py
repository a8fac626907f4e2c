"""The SQL keeps to the stages that sql/stages.yaml declares."""

import re
from collections import defaultdict
from graphlib import TopologicalSorter
from itertools import pairwise

import pytest

from finops import schema
from finops.common.bundled import SQL_DIR
from finops.engine.catalog import INPUT_TABLES, MACROS, OUTPUT_TABLES, RELATIONS, STAGES, calls_in, relations_of
from finops.engine.parser import tables_in
from finops.schema.charges import KINDS
from finops.sources.kinds import SOURCE_KINDS

OUTPUTS = {name: stage.outputs or list(schema.tables()) for name, stage in STAGES.items()}
BEFORE = {later: OUTPUTS[earlier] for earlier, later in pairwise(STAGES)}


def code_of(path):
    return re.sub(r"(?m)^ *--.*", "", path.read_text())


def test_a_header_that_says_what_its_query_reads_is_right():
    """DuckDB does not show how it parses a dynamic pivot, so the pivot is put as a join here."""
    stated = {name: one for name, one in RELATIONS.items() if re.search(r"^--.*\bReads [\w, ]+\.$", one.sql, re.M)}
    assert list(stated) == ["namespace_cost"]
    for one in stated.values():
        joined = re.sub(r"^pivot (\w+)\non \w+ in (\(.*\))\n.*", r"from \1, \2", one.sql, flags=re.M)
        assert one.tables == tables_in(joined)


def test_only_a_query_that_fills_a_declared_table_is_skipped():
    skipped = {name: one for name, one in RELATIONS.items() if one.skipped_without}
    assert [name for name, one in skipped.items() if (one.fills or name) not in OUTPUT_TABLES] == []


def test_no_macro_reads_a_table():
    """It would see the rows of all days in a range, and nothing would build that table first."""
    bodies = {name: re.search(r"\)\s+as\s(.*);", sql, re.S)[1] for name, sql in MACROS.items()}
    assert [name for name, body in bodies.items() if tables_in(f"select {body}")] == []


@pytest.mark.parametrize("stage", STAGES)
def test_a_stage_reads_only_itself_its_inputs_and_what_the_stage_before_declares(stage):
    inputs = [name for names in STAGES[stage].inputs.values() for name in names]
    allowed = {*relations_of(stage), *inputs, *BEFORE.get(stage, [])}
    assert len(relations_of(stage)) > 10
    assert {
        (name, read) for name in relations_of(stage) for read in RELATIONS[name].reads if read not in allowed
    } == set()


def test_every_file_is_in_a_stage_or_is_a_commands_and_has_a_name_of_its_own():
    folders = [path.name for path in sorted(SQL_DIR.glob("*/"))]
    assert folders == [*(one.folder for one in STAGES.values()), "doctor", "now"]
    files = [path.stem for path in SQL_DIR.rglob("*.sql") if not path.stem.endswith(("inputs", "outputs", "macros"))]
    assert sorted(files) == sorted(name for name, one in RELATIONS.items() if one.sql)
    declared = {name for one in STAGES.values() for names in one.inputs.values() for name in names}
    assert set(INPUT_TABLES) - declared == {"earlier_peak", "earlier_episode"}


def queries_read_by(relation):
    """A declared table parts its readers from the queries that fill it, so it does not count."""
    names = set(relation.reads).difference(OUTPUT_TABLES, relation.parts)
    return [RELATIONS[name] for name in names if name in RELATIONS]


def test_no_two_topics_read_each_other():
    reads = defaultdict(set)
    for relation in RELATIONS.values():
        reads[relation.path.parent] |= {one.path.parent for one in queries_read_by(relation)} - {relation.path.parent}
    assert set(TopologicalSorter(reads).static_order()) == set(reads)


def test_the_core_of_usage_reads_no_query_of_a_source_and_no_stored_input():
    core = [one for one in RELATIONS.values() if one.path.is_relative_to("2_usage/core")]
    outside = {read.path for one in core for read in queries_read_by(one) if "core" not in read.path.parts}
    assert {path.as_posix() for path in outside} == {
        "2_usage/sources/holding_source.sql",
        "2_usage/sources/source_wording.sql",
    }
    assert [name for one in core for name in one.reads if name in OUTPUTS["ingest"]] == []


def test_the_core_the_facts_and_the_ledger_name_no_source():
    """Comments may give a source as an example."""
    named = {
        (path.name, word)
        for folder in ("2_usage/core", "3_facts", "4_ledger")
        for path in (SQL_DIR / folder).rglob("*.sql")
        for word in re.findall(r"(?i)\w*(?:slurm|sacct|opencost|prometheus|kube|dcgm)\w*", code_of(path))
    }
    assert named == {
        # The resources that are no GPU include those in the domain kubernetes.io.
        ("resources.macros.sql", "kubernetes_io"),
        # The finding names the setting that a cluster lacks.
        ("gpu_finding.sql", "prometheus"),
        # FOCUS needs a service's name for what is booked to no cluster, also where the schedulers differ.
        ("focus.sql", "Kubernetes"),
    }


def test_every_macro_is_known_and_comes_after_those_that_it_calls():
    written = "".join(path.read_text() for path in SQL_DIR.rglob("*macros.sql"))
    assert sorted(MACROS) == sorted(re.findall(r"create macro (\w+)", written))
    names = list(MACROS)
    assert [name for at, name in enumerate(names) if calls_in(MACROS[name]) & set(names[at + 1 :])] == []


def test_only_ingest_and_usage_know_where_holdings_come_from():
    assert OUTPUTS["ingest"] == [f"stored_{name}" for kind in SOURCE_KINDS.values() for name in kind.all_datasets]
    sources = [kind.name for kind in SOURCE_KINDS.values() if not kind.datasets]
    later = [name for stage in list(STAGES)[2:] for name in relations_of(stage)]
    assert [name for name in later if any(source in RELATIONS[name].sql.lower() for source in sources)] == []


def test_only_the_relations_that_make_a_kind_of_charge_name_it():
    named = {name: {kind for kind in KINDS if f"'{kind}'" in one.sql} for name, one in RELATIONS.items()}
    assert {name for name, kinds in named.items() if kinds} == {
        "spare_capacity",
        "spare_service",
        "spread_source",
        "adjustment_charge",
        "charged_bill",
        "cover_charge",
        "ledger",
    }
    assert set().union(*named.values()) == set(KINDS)
