"""Asking sacct: a real one, and scripts that stand in for one that fails."""

import json
import sys
import time
from collections import Counter
from datetime import UTC, date, datetime, timedelta

import pytest

from finops.common.errors import ConfigError, SourceError
from finops.config.slurm import Slurm
from finops.config.workspace import Workspace
from finops.sources.slurm import command
from finops.sources.slurm.reader import parse
from finops.sources.slurm.visibility import CONFIG_QUERY, has_private_jobs, hides_jobs, level_query
from finops.starter.slurm import accounting_notes, read_cluster
from tests.support.estate import DAY, near
from tests.support.slurm import held, job, sacct, sacctmgr, use_lab, use_slurm
from tests.support.slurm_server import real_slurm

pytestmark = [pytest.mark.on_demand, pytest.mark.shared_range]

# The account and options of each job, with the cards, cores and GiB that they ask for in all.
SUBMITTED = [
    ("physics", "--gres=gpu:1 -c2 --mem=8G", (1, 2, 8)),
    ("biology", "-N2 --gres=gpu:h100:2 -c1 --mem=10G", (4, 2, 20)),
    ("biology", "-p mig --gres=gpu:3g.40gb:1 -c2 --mem=1G", (3 / 7, 2, 1)),
    ("vision", "-p shared --gres=shard:3 -c1 --mem=2G", (3 / 4, 1, 2)),
    ("science", "-c3 --mem=6G", (0, 3, 6)),
]
TASK = ("vision", "--array=0-1 --gres=gpu:1 -c1 --mem=1G", (1, 1, 1))
REQUEUED = ("physics", "--requeue --gres=gpu:2 -c1 --mem=4G", (2, 1, 4))


def submit_all(slurm):
    """Returns the account and size of each job by its id, once all have ended."""
    sizes = {}
    for account, options, size in [REQUEUED, *SUBMITTED, TASK]:
        script = "sleep 600" if "--requeue" in options else "srun sleep 2"
        sizes[slurm.submit(account, *options.split(), "--job-name=CANARY|job", script=script)] = account, size
    requeued = min(sizes, key=int)
    queue = ["squeue", "--noheader", "--format=%i:%T"]
    slurm.wait_for(lambda jobs: jobs.split() == [f"{requeued}:RUNNING"], *queue)
    slurm.call("scontrol", "requeue", requeued)
    slurm.wait_for(lambda jobs: "PENDING" in jobs, *queue)
    # Slurm would wait two minutes. A node refuses a new run in the second in which it ended the last.
    time.sleep(2)
    slurm.call("scontrol", "update", f"job={requeued}", "StartTime=now")
    slurm.wait_for(lambda jobs: "RUNNING" in jobs, *queue)
    time.sleep(1)
    slurm.call("scancel", requeued)
    slurm.wait_for(lambda jobs: not jobs, *queue)
    states = ["sacct", "-aXDn", "--starttime=now-1hour", "--format=State"]
    slurm.wait_for(lambda said: "CANCELLED" in said and "RUNNING" not in said, *states)
    return sizes


@pytest.mark.early
def test_a_real_slurm_gives_the_hours_that_were_submitted(estate, clock):
    use_lab(estate)
    estate.settings["teams"] = {"rules": [{"team": "faculty", "account": "science"}]}
    with real_slurm() as slurm:
        sizes = submit_all(slurm)
        runs = slurm.completions()
        days = sorted({run[time][:10] for run in runs for time in ("StartTime", "EndTime")})
        estate.cluster["slurm"] = {"command": [*slurm.prefix, "sacct"]}
        clock(datetime.now(UTC) + timedelta(hours=1))
        estate.run(*days)
        # Without our environment, as behind ssh, the times come as local text.
        source = Slurm(command=["sacct"], timezone="Asia/Kolkata")
        query = command.job_query(source, date.fromisoformat(days[0]))
        local = parse("text", slurm.call("TZ=Asia/Kolkata", *query).encode(), source)
        as_json = parse("JSON", slurm.call(*query, "--json").encode(), source)
        assert has_private_jobs(slurm.call("sacctmgr", *CONFIG_QUERY))
        assert slurm.call("sacctmgr", *level_query("root")) == "Administrator\n"

    expected = {resource: Counter() for resource in ("gpu", "cpu", "ram")}
    spans = []
    for run in runs:
        start, end = (datetime.fromisoformat(run[time]).replace(tzinfo=UTC) for time in ("StartTime", "EndTime"))
        spans.append((start.timestamp(), end.timestamp()))
        account, size = sizes[run.get("ArrayJobId", run["JobId"])]
        for resource, amount in zip(expected, size, strict=True):
            expected[resource] += {account: amount * (end - start).total_seconds()}
    assert len(runs) == len(SUBMITTED) + 2 + 2
    for resource, seconds in expected.items():
        assert {name: hours * 3600 for name, hours in held(estate, resource).items()} == near(dict(seconds), 0.001)
    assert dict(estate.sql("select namespace, team from pod_owner")) == {
        "science": "faculty",
        "physics": "faculty",
        "biology": "faculty",
        "vision": "vision",
    }
    assert estate.sql("select code from holding_problem") == []
    assert "CANARY" not in estate.stored_text()
    assert local.has_local_times
    for answer in (local, as_json):
        assert sorted((run.started_at, run.ended_at) for run in answer.runs) == sorted(spans)


def script(estate, body):
    """A program in sacct's place."""
    return [sys.executable, "-S", str(estate.put("stand_in.py", f"import json, sys, time\n{body}\n"))]


def test_the_command_is_never_given_to_a_shell(estate):
    words = ["two words", "$(touch ran)", "; touch ran", "*"]
    source = Slurm(command=[*script(estate, "print(json.dumps(sys.argv[1:]))"), *words], cluster="lab")
    given = json.loads(command.run("Slurm", command.job_query(source, date.fromisoformat(DAY)), source, estate.root))
    assert given[: len(words)] == words
    assert not (estate.root / "ran").exists()
    assert {"--allusers", "--allocations", "--duplicates", "--noconvert", "lab"} <= set(given)
    assert not {"JobName", "User"} & set(given[-1].split(","))


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"command": "ssh login sacct"}, "never given to a shell"),
        ({"command": ["sacct"], "cluster": "a; b"}, "letters, digits"),
        ({"command": ["sacct"], "files": "x"}, "exactly one of files, command"),
        ({"files": "x", "timezone": "Europe/Madird"}, "Europe/Madrid"),
    ],
)
def test_settings_that_are_refused(estate, settings, words):
    estate.cluster["slurm"] = settings
    estate.write()
    with pytest.raises(ConfigError, match=words):
        Workspace.open(estate.root)


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["sacct", "--local"], ["sacctmgr"]),
        (["ssh", "sacct-host", "/opt/slurm/bin/sacct"], ["ssh", "sacct-host", "/opt/slurm/bin/sacctmgr"]),
        (["./jobs.sh"], None),
    ],
)
def test_sacctmgr_is_beside_sacct(words, expected):
    query = command.account_query(Slurm(command=words))
    assert (query and query[: query.index("--parsable2")]) == expected


def test_a_failure_gets_one_message_and_loses_nothing(estate):
    whole = sacct(job(1))
    use_slurm(estate, command=script(estate, f"print({whole!r}, end='')"), timeout_seconds=30)
    estate.run()

    def stored():
        return {path: path.read_bytes() for path in estate.root.glob("data/inputs/job*/*/*.parquet")}

    before = stored()
    failures = {
        "sys.exit('Host key verification failed.')": r"exit code 1 \(Host key verification failed\). Check that",
        f"print({sacct()!r}); print('sacct: error: slurmdbd: gone', file=sys.stderr)": "Check that slurmdbd runs",
        f"print({whole[:-30]!r}, end='')": "cut off",
        "pass": "is empty",
        # Slurm has purged the day.
        f"print({sacct()!r})": "so what is stored was not replaced",
    }
    for body, words in failures.items():
        script(estate, body)
        with pytest.raises(SourceError, match=f"^Slurm of cluster c1.*{words}"):
            estate.run(replace_inputs=True)
        assert stored() == before
    assert held(estate.run(), "gpu") == {"physics": 24}


@pytest.mark.parametrize(
    ("body", "words"), [(None, "cannot be started"), ("time.sleep(60)", "did not finish in 0.2 seconds")]
)
def test_a_command_that_is_missing_or_hangs(estate, tmp_path, body, words):
    source = Slurm(command=script(estate, body) if body else [str(tmp_path / "sacct")], timeout_seconds=0.2)
    with pytest.raises(SourceError, match=words):
        command.run("Slurm", source.command, source, tmp_path)


def test_a_running_job_that_a_later_answer_lacks_holds_nothing_until_a_newer_one_has_it(estate):
    running = job(2, "bio", (-5, 30), State="RUNNING")
    steps = [
        ([job(1), running], 48),
        # Slurm has purged the day.
        ([], 48),
        ([job(1)], 0),
        ([job(1), running], 0),
        ([job(1), job(2, "bio", (-5, 40), State="RUNNING")], 48),
    ]
    for jobs, hours in steps:
        use_slurm(estate, *jobs)
        assert held(estate.run(), "gpu") == {"physics": 24} | ({"bio": hours} if hours else {})
        assert estate.sql("select code from holding_problem") == ([] if hours else [("slurm_job_withdrawn",)])


def test_files_side_by_side_withdraw_a_job_only_if_they_answer_one_question(estate):
    use_slurm(estate, job(1), job(2, "bio", (-5, 30), State="RUNNING"))
    estate.put(f"sacct/{DAY}-other-partition.txt", sacct(job(3, "vision", (12, 13))))
    assert held(estate.run(), "gpu") == {"physics": 24, "bio": 48, "vision": 2}
    estate.put(f"sacct/{DAY}-again.txt", sacct(job(1)))
    assert held(estate.run(replace_inputs=True), "gpu") == {"physics": 24, "vision": 2}


def test_an_overrun_is_held_aside_until_a_later_days_file_has_its_end(estate):
    use_slurm(estate, job(1, hours=(0, 25), State="RUNNING", TimelimitRaw=120))
    assert held(estate.run(), "gpu") == {"physics": 2 * 2}
    estate.put("sacct/2026-03-03.txt", sacct(job(1, hours=(0, 30), State="TIMEOUT", TimelimitRaw=120)))
    assert held(estate.run(), "gpu") == {"physics": 2 * 24}
    assert estate.sql("select code from holding_problem") == []


def test_a_command_is_asked_for_the_other_days_of_a_suspended_job(estate):
    """Nothing took its place on the day before, so the 6 hours lie at its end. A job there would have had them."""
    paused = job(1, hours=(-12, 12), tres="cpu=10", ElapsedRaw=18 * 3600, Suspended="06:00:00")
    for before, cores in (([], 60), ([job(2, "bio", (-11, -5), "cpu=10")], 120)):
        earlier, latest = sacct(paused, *before), sacct(paused)
        body = f"print({earlier!r} if '2026-02-28T12:00:00' in sys.argv else {latest!r}, end='')"
        use_slurm(estate, command=script(estate, body))
        assert held(estate.run(), "cpu") == near({"physics": cores})


def stand_ins(estate, controller="none", database="none", user="finops", level="None"):
    """Slurm's commands behind a prefix, as behind ssh. The two values are those of PrivateData."""
    config = f"PrivateData = {controller}\n\nSlurmDBD configuration:\nPrivateData = {database}\nSlurmUser = slurm(64)\n"
    answers = {
        "sacct ": sacct(job(1)),
        "sacctmgr show config": config,
        f"user {user} format=AdminLevel": f"{level}\n",
        "associations": sacctmgr(physics="root"),
        "id -un": f"{user}\n",
        "scontrol show config": f"PrivateData = {controller}\n",
        "show node": "NodeName=n1 CPUTot=10 RealMemory=1000\n",
    }
    return script(estate, f"print(*(v for k, v in {answers!r}.items() if k in ' '.join(sys.argv)), end='')")


@pytest.mark.parametrize(
    ("site", "is_private", "is_hidden"),
    [
        ({"controller": "jobs"}, False, False),
        ({"database": "accounts,jobs"}, True, True),
        ({"database": "jobs", "level": "Operator"}, True, False),
        ({"database": "jobs", "user": "slurm"}, True, False),
    ],
)
def test_only_the_databases_private_data_hides_jobs(estate, site, is_private, is_hidden):
    prefix = stand_ins(estate, **site)
    assert ["PrivateData=jobs" in note.text for note in accounting_notes(read_cluster(prefix))] == [True] * is_private
    assert hides_jobs(Slurm(command=[*prefix, "/opt/slurm/bin/sacct"]), estate.root) == is_hidden


def test_the_time_of_hidden_jobs_is_not_idle(estate):
    use_slurm(estate, command=[*stand_ins(estate, database="jobs"), "sacct"])
    assert estate.run().teams() == near({"physics": 36, "__unobserved__": 144 - 36})
    assert "PrivateData" in estate.one("select message from findings where code = 'slurm_export_incomplete'")


def test_a_run_asks_once_whether_jobs_are_hidden(estate):
    body = f"print(*sys.argv, file=open('asked', 'a')); print({sacct(job(1, hours=(0, 30)))!r}, end='')"
    use_slurm(estate, command=[*script(estate, body), "sacct"], account_files="none")
    for runs in (1, 2):
        estate.run("2026-03-02", "2026-03-03")
        assert (estate.root / "asked").read_text().count("sacctmgr show config") == runs


def test_a_later_answer_ends_a_running_job_and_an_older_one_does_not_undo_that(estate):
    running = job(1, hours=(0, 10), State="RUNNING"), job(2, "bio", (2, 10), State="RUNNING")
    use_slurm(estate, *running)
    estate.run()
    # Job 2 is resized at 11:00, and its second row keeps its start.
    resized = job(2, "bio", (2, 14), "cpu=1,gres/gpu=1,mem=1G", Submit=job(0, hours=(11, 12))["Start"])
    use_slurm(estate, job(1), job(2, "bio", (2, 11), State="RESIZING"), resized)
    estate.run()
    use_slurm(estate, *running)
    assert held(estate.run(), "gpu") == {"physics": 2 * 12, "bio": 2 * 9 + 3}
    assert estate.one("select sum(unobserved_hours) from resource_hour") == 0
