"""The text and JSON of sacct and sacctmgr, read without a run."""

import json
from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import pytest

from finops.common.errors import SourceError
from finops.config.slurm import Slurm
from finops.sources.slurm import coverage
from finops.sources.slurm.reader import parse
from finops.sources.slurm.resources import hosts, resources_in
from tests.support.estate import DAY, GIB, moment
from tests.support.slurm import COLUMNS, job, json_job, sacct, sacctmgr

EXPORT = "JobID|JobName|Account|State|Start|End|NodeList|AllocTRES"
VERSIONS = [21.08, 22.05, 23.02, 23.11, 26.05, "complex"]


def read(content, zone=None, columns=()):
    text = content if isinstance(content, str) else json.dumps(content)
    return parse("day.txt", text.encode(), Slurm(files="any", timezone=zone, columns=columns or []))


def refusal(content, columns=()):
    with pytest.raises(SourceError) as caught:
        read(content, columns=columns)
    assert "CANARY" not in str(caught.value)
    return str(caught.value)


def at(hour):
    return int(moment(hour).timestamp())


@pytest.mark.parametrize(
    ("host_list", "expected"),
    [
        ("gpu[001-003,007],cpu12", "cpu12 gpu001 gpu002 gpu003 gpu007"),
        ("rack[0-1]_blade[9-10]", "rack0_blade9 rack0_blade10 rack1_blade9 rack1_blade10"),
        ("n1[08-10]", "n108 n109 n110"),
        ("gpu[01-100]", " ".join([*(f"gpu0{n}" for n in range(1, 10)), *(f"gpu{n}" for n in range(10, 101))])),
        ("n[0998-1001,08,9-10]", "n0998 n0999 n1000 n1001 n08 n9 n10"),
        ("GPU-a[1-2].hpc.example", "gpu-a1.hpc.example gpu-a2.hpc.example"),
        ("b,a,b", "a b"),
        ("None assigned", ""),
    ],
)
def test_host_lists(host_list, expected):
    assert sorted(hosts(host_list)) == sorted(expected.split())


@pytest.mark.parametrize("host_list", ["n[1-999999999]", "n[1-999][1-999]", "n[3-1]", "n[1-", "@all", "n*", "a!b"])
def test_a_host_list_that_is_damaged_or_vast_is_refused(host_list):
    assert "line 2: its NodeList" in refusal(sacct(job(1, nodes=host_list)))


@pytest.mark.parametrize(
    ("tres", "expected"),
    [
        ("billing=20,cpu=8,gres/gpu:a100=2,gres/gpu=2,mem=64G,node=1", (1, 8, 64 * GIB, "gpu=2,gpu:a100=2")),
        ("cpu=1,mem=1536M,gres/gpumem=80G,gres/gpuutil=100,license/x@host=1,energy=-2", (None, 1, 1.5 * GIB, None)),
        ("cpu=2K,mem=1.50T,gres/shard=3", (None, 2048, 1536 * GIB, "shard=3")),
        ("cpu=1,mem=2048", (None, 1, 2 * GIB, None)),
        ("cpu=1,gres/gpu=0", (None, 1, None, None)),
    ],
)
def test_alloc_tres(tres, expected):
    assert resources_in(tres) == expected


@pytest.mark.parametrize("version", VERSIONS)
def test_json_of_each_version_says_what_the_text_does(version):
    limit = "Infinity" if version not in (21.08, 22.05) else None
    jobs = [
        json_job(1, version, (0, 1), "REQUEUED"),
        json_job(1, version, (2, 3)),
        json_job(3, version, task=(2, 0)),
        json_job(5, version, part=(4, 1)),
        json_job(6, version, state="RESIZING"),
        json_job(7, version, state="RUNNING", limit=limit),
        json_job(8, version, (0, 0), "PENDING", nodes="None assigned", tres={"allocated": []}),
    ]
    rows = [
        job(1, hours=(0, 1), State="REQUEUED"),
        job(1, hours=(2, 3)),
        job("2_0", JobIDRaw=3),
        job("4+1", JobIDRaw=5),
        job(6, State="RESIZING"),
        job(7, State="RUNNING", TimelimitRaw="UNLIMITED"),
    ]
    text = read(sacct(*(row | {"WCKey": "*grant", "AllocTRES": "cpu=5,gres/gpu=2,mem=50G,node=1"} for row in rows)))
    answer = read({"meta": {}, "errors": [], "jobs": jobs})
    assert answer == text
    assert (len(answer.runs), answer.clock) == (6, at(12))
    assert answer.runs[0] == (
        *("site", "1", "1", "physics", "gpu", "normal", "grant", "REQUEUED", at(0), at(0), at(1), 0, 2880, False),
        *(("n1",), 1, 5, 50 * GIB, "gpu=2", None, None, None),
    )


@pytest.mark.parametrize(
    ("arguments", "remarks"),
    [
        ("-aDX -S 2026-03-02 -E 2026-03-03 --json", set()),
        ("--allusers --duplicates --starttime=2026-03-02T00:00:00 --endtime 2026-03-03T00:00 --json", set()),
        ("-aX -S 2026-03-02 -E 2026-03-03", {"export"}),
        ("-aD --state=COMPLETED -S 2026-03-02 -E 2026-03-03", {"export"}),
        ("-aD -N gpu01 -S2026-03-02 -E2026-03-03", {"export"}),
    ],
)
def test_json_says_what_was_asked(arguments, remarks):
    answer = read({"meta": {"command": ["sacct", *arguments.split()]}, "jobs": []})
    assert (answer.remarks, [str(one.date()) for one in answer.window]) == (remarks, [DAY, "2026-03-03"])


def test_errors_in_json_refuse_it_and_warnings_are_remarked():
    assert "lists errors" in refusal({"jobs": [], "errors": [{"error": "Unable to contact slurmdbd"}]})
    assert read({"jobs": [], "warnings": [{"description": "Unknown QOS"}]}).remarks == {"warnings"}
    assert read({"jobs": [], "warnings": [{"description": "Zero jobs to dump"}]}).remarks == set()


@pytest.mark.parametrize(
    "whole",
    [
        sacct(job(1), job(2, tres="cpu=16,gres/gpu=16,mem=500G,node=10", nodes="n[01-10]")),
        sacct(job(1), job(2), columns="JobID|Account|NodeList|AllocTRES|Start|End"),
        json.dumps({"jobs": [json_job(1, 23.11)]}) + "\n",
    ],
)
def test_a_cut_inside_any_line_is_refused_and_a_lost_last_line_break_is_not(whole):
    assert read(whole[:-1]) == read(whole)
    for size in range(len(whole)):
        if "\n" not in whole[max(size - 1, 0) : size + 1]:
            assert "again" in refusal(whole[:size])


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "is empty"),
        ("sacct: error: Problem talking to the database\n", "has no header"),
        (sacct(job(1), columns="JobID|Account|Start|End|NodeList"), "lacks the columns AllocTRES"),
        (sacct(job(1, tres="node=1,gres/gpu=2"), job(2, tres="node=1"))[:-1], "line 3: this last line"),
        (sacct(job(1, Start="Ystday 10:00")), "line 2: its Start"),
        (sacct(job(1), job(2, tres="cpu=CANARY")), "line 3: its AllocTRES"),
        (sacct(job(1, Account="a|CANARY")), "line 2: it has 17 fields where the header has 16"),
        ({"nodes": []}, "is not the JSON of sacct"),
        ("Cluster|Account|ParentName|User\nsite|phys", "is cut off"),
    ],
)
def test_what_cannot_be_read_names_the_place_and_the_cure(content, words):
    message = refusal(content)
    assert message.startswith("day.txt")
    assert words in message
    assert "again" in message


def test_a_jobs_name_can_hold_the_delimiter_and_line_breaks():
    names = ["plain", "a|b||c", "two\nlines", "3|x|COMPLETED"]
    runs = read(sacct(*(job(n, JobName=name) for n, name in enumerate(names)), columns=EXPORT)).runs
    assert [(run.job, run.account, run.ended_at, run.gres) for run in runs] == [
        (str(n), "physics", at(12), "gpu=2") for n in range(4)
    ]


def test_columns_of_fixed_width_are_read_unless_one_was_shortened():
    def table(tres):
        rows = [
            ("JobID", "Account", "Start", "End", "NodeList", "AllocTRES"),
            ["-" * 20] * 6,
            ("7", "physics", f"{DAY}T00:00:00", f"{DAY}T12:00:00", "n1", tres),
        ]
        return "".join("".join(f"{cell:>20} " for cell in row) + "\n" for row in rows)

    [run] = read(table("cpu=5,gres/gpu=2")).runs
    assert (run.job, run.started_at, run.ended_at, run.gres) == ("7", at(0), at(12), "gpu=2")
    assert "line 3: its alloctres was shortened" in refusal(table("billing=5,cpu=5,gre+"))


@pytest.mark.parametrize(
    ("start", "end", "elapsed", "expected"),
    [
        # Madrid is two hours ahead of UTC until 01:00 UTC on 25 October, when 03:00 becomes 02:00.
        ("10-25T00:00", "10-25T04:00", "", ("10-24T22:00", "10-25T03:00", False)),
        ("10-25T02:50", "10-25T02:10", "", ("10-25T00:50", "10-25T01:10", False)),
        ("10-25T01:30", "10-25T02:30", 7200, ("10-24T23:30", "10-25T01:30", False)),
        ("10-25T01:30", "10-25T02:30", 3600, ("10-24T23:30", "10-25T00:30", False)),
        ("10-25T01:30", "10-25T02:30", "", ("10-24T23:30", "10-25T00:30", True)),
        ("03-29T01:30", "03-29T03:30", "", ("03-29T00:30", "03-29T01:30", False)),
    ],
)
def test_the_hours_in_which_the_clocks_change(start, end, elapsed, expected):
    row = job(1, Submit="", Start=f"2026-{start}:00", End=f"2026-{end}:00", ElapsedRaw=elapsed)
    [run] = read(sacct(row), "Europe/Madrid").runs
    times = (f"{datetime.fromtimestamp(one, UTC):%m-%dT%H:%M}" for one in (run.started_at, run.ended_at))
    assert (*times, run.is_time_doubted) == expected


def test_unix_seconds_need_no_zone():
    assert read(sacct(job(1)), "Asia/Tokyo") == read(sacct(job(1)))


@pytest.mark.parametrize(
    ("rows", "columns", "written", "until", "remarks"),
    [
        ([job(1)], COLUMNS, 30, 24, set()),
        ([job(1)], COLUMNS, 15, 15, set()),
        # Its time was lost, as in some archives.
        ([job(1)], COLUMNS, -9999, 24, set()),
        ([job(1, hours=(0, 13), State="RUNNING")], COLUMNS, 99, 13, set()),
        ([job(1, hours=(0, 13), State="RUNNING")], EXPORT, 14, 14, {"export", "query_time_guessed"}),
    ],
)
def test_a_file_speaks_for_its_day_until_sacct_was_asked(rows, columns, written, until, remarks):
    answer = read(sacct(*rows, columns=columns))
    coverage.set_for_file(answer, date.fromisoformat(DAY), at(written), ZoneInfo("UTC"))
    assert (answer.start, answer.end, answer.remarks) == (at(0), at(until), remarks)


def test_accounts_as_text_and_json():
    expected = [("site", "root", None), ("site", "physics", "root")]
    text = sacctmgr(physics="root")
    rows = [("root", "", ""), ("physics", "root", ""), ("physics", "", "alice")]
    document = [{"cluster": "site", "account": name, "parent_account": up, "user": user} for name, up, user in rows]
    for content in (text, text.replace("ParentName", "Par Name"), {"associations": document}):
        assert read(content).accounts == expected


WITH_HEADER = sacct(job(1, JobName="a|CANARY"), job(2, "biology", JobName="b"), columns=EXPORT)
WITHOUT_HEADER = WITH_HEADER.partition("\n")[2]
FORMAT = "jobid,JobName%30, Account,State,Start,End,NodeList,AllocTRES"


@pytest.mark.parametrize(
    ("content", "columns"),
    [
        (WITHOUT_HEADER, FORMAT),
        (WITHOUT_HEADER.replace("\n", "|\r\n"), EXPORT.split("|")),
        (WITHOUT_HEADER.replace("|", ";"), FORMAT),
        (WITH_HEADER, "Account,JobID"),
    ],
)
def test_the_columns_of_a_file_without_a_header_can_be_named(content, columns):
    answer = read(content, columns=columns)
    assert [(run.job, run.account, run.ended_at) for run in answer.runs] == [
        ("1", "physics", at(12)),
        ("2", "biology", at(12)),
    ]
    assert answer == read(WITH_HEADER)


@pytest.mark.parametrize(
    ("content", "columns", "words"),
    [
        (WITHOUT_HEADER, "", "If it comes from `sacct --noheader`, copy that command's --format to slurm.columns"),
        (WITHOUT_HEADER, FORMAT.replace("State,", ""), "9 fields in its first line, and slurm.columns names 7"),
        (WITHOUT_HEADER + "3|c|physics\n", FORMAT, "line 3: it has 3 fields where a record has 8"),
        (WITHOUT_HEADER.replace("|", "  "), FORMAT, "no bars between the fields"),
        ("", FORMAT, "is empty"),
    ],
)
def test_a_file_without_a_header_must_fit_the_named_columns(content, columns, words):
    assert words in refusal(content, columns)
