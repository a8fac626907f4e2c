"""A meter's settings, files and queries."""

from datetime import date

import pytest

from finops.common.errors import ConfigError
from finops.config.workspace import Workspace
from finops.sources.meters.table import MeterTable
from tests.meters.test_charges import metered, shares
from tests.support.estate import DAY, NEXT_DAY, moment, near
from tests.support.meters import METER, add_lustre, report
from tests.support.servers import real_prometheus, real_victoriametrics

DATED = METER | {"files": "lustre/*.csv", "fields": METER["fields"] | {"date": "Day"}}
QUERY = {"service": "lustre", "cluster": "c1", "promql": "sum by (team) (lustre_used_tib)"}


def read(estate, *contents, meter=METER):
    add_lustre(estate, meter)
    estate.write()
    workspace = Workspace.open(estate.root)
    paths = [estate.put(f"lustre/{number}.csv", one) for number, one in enumerate(contents)]
    return MeterTable(workspace, workspace.settings.meters[0], "TiB").read(paths, date.fromisoformat(DAY))


@pytest.mark.parametrize(
    "content",
    [
        "Project,Used\r\na,25.5\r\nb,50\r\n".encode("utf-16"),
        "\ufeffQuota report\n\nproject;Owner;USED\na;Zoë;25,5\n;;\nb;;50\n",
        "Project\tUsed\na\t25.5 TiB\nb\t50TiB\nTotal\t75.5\n",
        "Project,Folder,Used,Unit\na,x,20,TiB\nb,y,50,TiB\n# a comment\na,z,5.5,tib\n",
    ],
)
def test_a_file_is_read_as_people_save_it(estate, content):
    assert read(estate, content) == {"a": 25.5, "b": 50}


def test_a_report_may_be_written_after_midnight_and_by_a_pivot_table(estate):
    assert read(estate, f"Date,Project,Used\n{NEXT_DAY},a,25\n{NEXT_DAY},(blank),5\n") == {"a": 25, "": 5}


def test_the_unit_in_a_title_must_be_the_services(estate):
    in_tib, in_gib = (METER | {"fields": {"quantity": f"Used ({unit})"}} for unit in ("TiB", "GiB"))
    assert read(estate, "team,Used (TiB)\na,25\n", meter=in_tib) == {"a": 25}
    with pytest.raises(ConfigError, match="another unit in its title than the service's TiB"):
        read(estate, "team,Used (GiB)\na,25\n", meter=in_gib)


def test_one_file_may_hold_many_days(estate):
    content = "Day,Project,Used\n02/03/2026,a,25\n02/03/2026,b,50\n02/03/2026,Total,75\n13/03/2026,a,5\n"
    assert read(estate, content, meter=DATED) == {"a": 25, "b": 50}
    assert read(estate, f"Day,Project,Used\n{DAY},a,25\n{NEXT_DAY},a,5\nTotal,,30\n", meter=DATED) == {"a": 25}


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        (["Project,Used\na,-5\n"], r"0.csv, row 2, column Used: '-5' is negative"),
        (["Project,Used\na,lots\n"], "row 2, column Used: 'lots' is not a number"),
        (["Project,Used\na,\n"], "row 2, column Used: is empty"),
        (["Project,Used\na,1e99\n"], "Count the service in a larger unit"),
        (["Project,Used\na,512 GiB\n"], "'512 GiB' is not in TiB"),
        (["Project,Used,Unit\na,512,GiB\n"], "column Unit: says GiB"),
        (["Project,Used\na,1.250\n"], "decimal or a thousands separator"),
        (["Project,Used,Note\na,1,250\n"], "its comma has cut"),
        (["Project,Used\na,25\nTotal,30\n"], "is a total of 30"),
        (["Project,Used\na,25\nb,5\n,30\n"], "row 4, column Project: is empty, and the row may be a total"),
        (["Project,Used\n#REF!,25\n"], "begins with #"),
        (["Project,Size\na,25\n"], "lacks the column Used. Add it, or rename one of: Size"),
        (["Project,Used\na,25\nProject,Used\nA,26\n"], "row 4, column Project: is also in another table, at row 2"),
        (["Project,Used\na,25\n"] * 2, r"1.csv, row 2, .* at row 2 of .*0.csv"),
        (["Date,Project,Used\n2026-02-01,a,25\n"], "column Date: says 2026-02-01, and the file is named for"),
        (["Time,Project,Used\n08:00,a,25\n20:00,a,25\n"], "row 3, column Time: .* readings of different times"),
    ],
)
def test_what_could_give_a_wrong_quantity_is_refused(estate, contents, message):
    with pytest.raises(ConfigError, match=message):
        read(estate, *contents)


@pytest.mark.parametrize(
    ("meter", "rule", "message"),
    [
        (METER | {"service": "luster"}, None, "`services` lacks 'luster'.* Did you mean 'lustre'"),
        (METER | {"files": "lustre.csv"}, None, r"meters\[0\].files: .* the same for every day"),
        (METER | QUERY, None, "exactly one of files, promql"),
        (QUERY, None, "no cluster has a `prometheus` with a `url`"),
        (METER, {"meter": "luster"}, "'luster' is not under `meters`"),
        (METER, {"service": "lustre"}, "Write `meter: lustre`"),
    ],
)
def test_wrong_settings_are_refused(estate, meter, rule, message):
    add_lustre(estate, meter)
    estate.settings["teams"] = {"rules": [rule | {"team": "a"}] if rule else []}
    estate.write()
    with pytest.raises(ConfigError, match=message):
        _ = Workspace.open(estate.root).price_book


def test_a_bad_or_lost_file_loses_nothing_and_a_late_one_is_found(estate):
    path = report(metered(estate, DAY, NEXT_DAY), a=25, b=50)
    estate.run(DAY, NEXT_DAY)
    published = estate.published()
    for used, message in [({"a": -1}, "is negative"), ({"a": 60, "b": 50}, "add up to 110 TiB on 2026-03-02")]:
        report(estate, **used)
        outcome = estate.cli_run()
        [line] = outcome.err.splitlines()
        assert (outcome.code, message in line, str(path) in line) == (1, True, True)
        assert estate.published() == published
    path.unlink()
    report(estate, NEXT_DAY, a=10)
    assert estate.cli_run().code == 0
    assert estate.teams("service_cost") == {"a": 35, "b": 50}
    estate.hardware["services"]["lustre"]["capacity"] = 70
    assert "stored readings add up to 75 TiB" in estate.cli_run("--offline").err
    # An old file that is read again does not take on a new unit either.
    estate.hardware["services"]["lustre"] |= {"unit": "GiB", "capacity": 102400}
    report(estate, a=25, b=51)
    assert "readings of 2026-03-02 are stored in TiB" in estate.cli_run().err
    assert estate.cli_run("--replace-inputs", last=NEXT_DAY).code == 0
    assert estate.one("select quantity, unit from ledger where team = 'b'") == (51, "GiB-Days")


def series(team, value, hours, day=DAY, step=60, **labels):
    start, end = (int(moment(hour, day).timestamp()) for hour in hours)
    values = [[at, str(value)] for at in range(start, end, step)]
    return {"metric": {"__name__": "lustre_used_tib", "team": team, **labels}, "values": values}


@pytest.mark.on_demand
@pytest.mark.parametrize("server", [real_prometheus, real_victoriametrics])
def test_a_query_is_averaged_over_the_day_and_its_gaps_are_held_aside(estate, tmp_path, server):
    third = "2026-03-04"
    metered(estate, DAY, NEXT_DAY, third, meter=QUERY)
    # `a` has 10 and then 40, and `b` 20 and 30 on two servers. The exporter is then down for 30 hours.
    data = [series("a", 10, (0, 12)), series("a", 40, (12, 24))]
    data[0]["values"] += data.pop()["values"] + series("a", 40, (6, 24), third)["values"]
    data += [series("b", 20, (0, 24), ost="1"), series("b", 30, (0, 24), ost="2")]
    with server(data, tmp_path / "server") as url:
        estate.cluster["prometheus"] = {"url": url}
        estate.run(DAY, NEXT_DAY, third)
        assert shares(estate) == near({"a": 25, "b": 50, "__idle__": 25})
        assert shares(estate, NEXT_DAY) == {"__unobserved__": 100}
        assert shares(estate, third) == near({"a": 30, "__idle__": 45, "__unobserved__": 25})
        for query, message in {
            "lustre_used_tib": "several series for one team",
            "sum by (ost) (lustre_used_tib)": "no series of the query has the label team. Their labels are: ost",
            "-sum by (team) (lustre_used_tib)": "the query gives -",
            "sum by (team) (lustre_used_tib) / 0": "the query gives inf",
            "sum by (team) (lustre_used_tib) * 2": "add up to 150 TiB",
            "sum by (team": "Mend its `promql`",
        }.items():
            estate.settings["meters"][0]["promql"] = query
            assert message in estate.cli_run().err
        # A server that has lost the day erases nothing.
        estate.settings["meters"][0]["promql"] = "sum by (team) (gone)"
        assert shares(estate.run()) == near({"a": 25, "b": 50, "__idle__": 25})
