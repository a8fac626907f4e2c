"""`finops plan what-if`. In the closed estate a day costs 56 for `a`, 28 + 5 of an API for `b`, and 84 is idle."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest

from finops.closing.what_if import WhatIf
from finops.config.workspace import Workspace
from finops.pipeline import previews
from finops.pipeline.runner import locked_runner
from finops.store.data_folder import locked_workspace
from finops.store.snapshots import Snapshot
from tests.support.bills import charge, deliver
from tests.support.capacity import queued, use_slurm_in_full
from tests.support.estate import near
from tests.support.meters import add_lustre, report
from tests.support.month_end import APRIL, MARCH, done, month_end, price, settle

SPREAD = "policy: {idle: proportional}"
DAY_COST = {"a": 56, "b": 33, "__idle__": 84}


def edit_file(estate, text):
    path = estate.root.parent / "edit.yaml"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def ask(estate, text, period=None):
    flags = ["--period", period] if period else []
    answer = json.loads(done(estate, "plan", "what-if", edit_file(estate, text), "--json", *flags))
    assert all(row["before"] + row["change"] == near(row["after"]) for row in answer["rows"])
    assert answer["total"] == near({name: sum(row[name] for row in answer["rows"]) for name in answer["total"]})
    return answer


def column(answer, name):
    return {row["team"]: row[name] for row in answer["rows"] if row[name]}


def refusal(estate, text, *flags):
    outcome = estate.cli("plan", "what-if", edit_file(estate, text), *flags)
    assert outcome.code
    assert (outcome.out, outcome.err.count("Error:")) == ("", 1)
    return outcome.err


def files(estate):
    return {path: path.is_file() and path.read_bytes() for path in estate.root.rglob("*")}


@pytest.fixture
def built(monkeypatch):
    """Lists what is built, as `after/ledger/2026-03`, or for a run as `data/ledger/2026-03`."""
    found, keep = [], Snapshot.keep

    def noted(self, *arguments):
        found.append("/".join(self.root.parts[-3:]))
        return keep(self, *arguments)

    monkeypatch.setattr(Snapshot, "keep", noted)
    return found


@pytest.mark.settled
def test_the_manuals_example(estate):
    estate.pod("train", gpus=1, team="a")
    estate.pod("tune", gpus=2, team="b")
    estate.write()
    assert "No day has been run" in refusal(estate, SPREAD)
    assert not (estate.root / "data").exists()

    answer = ask(estate.run(), SPREAD)
    rule = "policy.idle: changed from separate to proportional"
    assert [(row["team"], row["before"], row["after"], row["change"], row["rules"]) for row in answer["rows"]] == [
        ("b", 48, 96, 48, [rule]),
        ("a", 24, 48, 24, [rule]),
        ("__idle__", 72, 0, -72, [rule]),
    ]
    assert (answer["period"], answer["days"], answer["days_missing"]) == ("2026-03", 1, 30)
    assert "only 1 of the period's 31 days. Not stored: 2026-03-01, 2026-03-03 to 2026-03-31." in answer["notes"][0]
    # The file is as Windows saves it.
    path = edit_file(estate, "policy:\r\n  idle: proportional\r\n".encode("utf-16"))
    lines = [" ".join(line.split()) for line in done(estate, "plan", "what-if", path).splitlines()]
    assert {f"a 24.00 48.00 +24.00 {rule}", "Total 144.00 144.00 0.00"} <= set(lines)


def test_it_equals_the_same_edit_and_leaves_no_trace(closed, built):
    """A GPU costs 36 a day at the new price, and 48 at its rate. Only the 72 of idle that has no rate is spread."""
    text = """
        policy: {idle: proportional}
        rate_card: {class: box, gpu: 2}
        teams: {aliases: {a: alpha}, rules: {team: c, namespace: notebook}}
        sites: {lab: {energy_price_kwh: 3}}
    """
    closed.put("pricing/adjustments.csv", f"date,amount,part,team,description\n{APRIL},7,energy,b,Meter\n")
    before = files(closed)
    both = ask(closed, text, "FY2026")
    assert files(closed) == before
    assert not [name for name in built if "usage" in name]
    assert column(both, "before") == {"a": 112, "b": 73, "__idle__": 168}
    assert column(both, "after") == {"alpha": 288, "c": 144, "b": 17, "__idle__": 72, "__recovery__": -72}
    rules = {row["team"]: row["rules"] for row in both["rows"]}
    assert "teams.aliases.a: added" in set(rules["a"]) - set(rules["c"])
    assert {"teams.rules[0] (team c): added", "sites.lab.energy_price_kwh: changed from 1 to 3"} <= set(rules["c"])
    april = ask(closed, text, "2026-Q2")
    assert "would also correct these closed months: 2026-03." in april["notes"][-1]

    closed.settings |= {"policy": {"idle": "proportional"}, "rate_card": {"class": "box", "gpu": 2}}
    closed.settings["teams"] |= {"aliases": {"a": "alpha"}, "rules": [{"team": "c", "namespace": "notebook"}]}
    closed.hardware["sites"]["lab"]["energy_price_kwh"] = 3
    closed.write()
    done(closed, "restate", "2026-03")
    assert closed.teams() == near(column(both, "after"))
    assert closed.teams("total_cost - correction_cost", f"day = '{APRIL}'") == near(column(april, "after"))

    # March now has the rules of its restatement, and April books corrections to it.
    again = ask(closed, text, "FY2026")
    assert (column(again, "before"), column(again, "change"), again["rules"]) == (column(both, "after"), {}, [])


def test_a_closed_month_keeps_its_own_rules_and_has_its_late_data(closed, built):
    closed.request(day=MARCH, team="b", model_id="ext", spend=4)
    closed.settings["policy"] = {"idle": {"owner": "a"}}
    settle(price(closed, MARCH))
    built.clear()

    march, april = ask(closed, "# nothing yet"), ask(closed, "currency: EUR\npolicy: {rate: node}", "2026-04")
    assert not [name for name in built if not name.startswith("after/ledger")]
    built.clear()
    assert (column(march, "before"), column(april, "before")) == (DAY_COST | {"b": 35}, {"a": 140, "b": 33})
    assert not any(column(one, "change") or one["rules"] for one in (march, april))
    assert "would also apply today's other rules: policy.idle: changed from separate" in march["notes"][-1]
    assert "Corrections are counted in the month that they correct" in april["notes"][-1]

    # The price of a GPU rises from 28 to 52, and the idle cost stays apart as it was at the close.
    dearer = ask(closed, "classes: {box: {capex: {all: 1051200}}}", "2026-03")
    assert column(dearer, "change") == {"a": 48, "b": 24, "__idle__": 72}
    assert dearer["rules"] == ["classes.box.capex.all: changed from 525600 to 1051200"]
    assert built == [f"after/facts/{MARCH}", "after/revised/2026-03"]
    with locked_runner(closed.root) as runner:
        runner.settle()
    assert len(built) == 2


def test_it_needs_no_lock_and_starts_again_if_a_run_changes_its_inputs(closed, monkeypatch):
    settle(closed)
    with locked_workspace(closed.root), ThreadPoolExecutor() as pool:
        assert column(pool.submit(ask, closed, "", "2026-04").result(timeout=300), "before") == DAY_COST

    path, settled = closed.root / f"data/inputs/request/g1/{APRIL}.parquet", previews._settled
    early = path.read_bytes()
    closed.request(day=APRIL, team="b", model_id="ext", spend=4)
    price(closed, APRIL)
    deliveries = [path.read_bytes()]
    path.write_bytes(early)

    def with_late_log_between_the_sides(*arguments):
        ledgers = settled(*arguments)
        if deliveries:
            path.write_bytes(deliveries.pop())
        return ledgers

    monkeypatch.setattr(previews, "_settled", with_late_log_between_the_sides)
    answer = ask(closed, "", "2026-04")
    assert (column(answer, "before"), column(answer, "change")) == (DAY_COST | {"b": 35}, {})


def test_what_cannot_be_priced_is_refused_with_its_place(closed):
    cases = {
        "polcy: {}": "line 2: polcy: unknown key 'polcy'. Did you mean 'policy'?",
        "policy:\n  idel: separate": "line 3: policy.idel: unknown key 'idel'. Did you mean 'idle'?",
        "policy:\n  idle: even": "line 3: policy.idle: 'even' is no idle policy. Use separate,",
        "policy: {from: March, idle: separate}": "line 2: policy.from: 'March' is not a date.",
        "policy: {idle": "line 2: not valid YAML",
        "- policy": "line 1: must have keys of finops.yaml or hardware.yaml",
        "teams:": "line 2: teams: has no value. Give one, or write null",
        "policy:\n  idle:": "line 3: policy.idle: has no value.",
        "teams: {directory: {z: null}}": "line 2: teams.directory.z: is not set, so null removes nothing.",
        "teams: {directory: {a: {cost_centre: X}}}": "line 2: teams.directory.a.cost_centre: changes no team's cost.",
        "classes:\n  bx: {power_kw: 2}": "is required. Add it. There is no 'bx' so far. Did you mean 'box'?",
        "classes: {box: {capex: {all: 140,000}}}": "line 2: classes.box.capex.000: has no amount.",
        "classes: {new: {cpu_cores: 1, ram_gib: 1, power_kw: 0, opex_per_year: {a: 1}}}": "no node has this class",
        "rate_card:\n  - {class: bx, gpu: 1}": "line 3: rate_card[0].class: hardware.yaml has no class 'bx'.",
        "energy: rated\nsites: {lab: {energy_price_kwh: 1 GBP}}": "line 3: sites.lab.energy_price_kwh: with this, ",
        "dimensions: [product]": "line 2: dimensions: only divides each team's cost",
        "delivery: {webhook: 1}": "line 2: delivery: changes no team's cost. Take it out",
        "gateways: []": "line 2: gateways: says what is fetched",
        "clusters: {name: c1, opencost: {files: other}}": "line 2: clusters.opencost: says what is fetched",
        "bills: [{name: cloud, files: bills}]": "line 2: bills[0].name: says what is fetched",
        "start: 2026-01-01": "line 2: start: says which days are run.",
    }
    for text, message in cases.items():
        said = refusal(closed, f"# A what-if\n{text}")
        assert said.startswith(f"Error: {closed.root.parent / 'edit.yaml'}, line ")
        assert message in said
    assert "No day from 2026-05-01 to 2026-05-31 is stored" in refusal(closed, SPREAD, "--period", "2026-05")

    closed.hardware["classes"] = {"renamed": closed.hardware["classes"]["box"]}
    closed.nodes = ["c1,n1,renamed,lab,2026-01-01,,,"]
    closed.write()
    assert "no node had the class renamed when 2026-03 was closed" in refusal(
        closed, "rate_card: {class: renamed, gpu: 2}"
    )
    (closed.root / f"data/inputs/request/g1/{MARCH}.parquet").unlink()
    assert f"without its inputs request/g1/{MARCH}. Restore them." in refusal(closed, SPREAD)
    closed.put("data/closed/2026-03.expired", "")
    assert "were removed under keep_inputs_days" in refusal(closed, SPREAD, "--period", "ytd")


def test_how_the_file_combines_with_the_present_settings(closed):
    pool = {"name": "base", "pods": {"namespace": "kube-system"}}
    closed.settings["policy"] = [{"from": MARCH, "rate": "class", "shared": [pool, pool | {"name": "logs"}]}]
    closed.settings["rate_card"] = [{"class": "box", "gpu": 1, "cpu": 1}, {"class": "box", "gpu": 2, "from": APRIL}]
    closed.settings["reservations"] = {"team": "A", "class": "box", "gpus": 1}
    closed.settings["teams"]["rules"] = [{"team": "x", "namespace": "x"}]
    closed.hardware["classes"]["box"]["capex"] |= {"rack": 10, "cables": 5}
    closed.write()

    def changes(text):
        what_if = WhatIf(Workspace.open(closed.root), edit_file(closed, text), "2026-04", closed.root.parent)
        return sorted(map(str, what_if.changes))

    cases = {
        (closed.root / "finops.yaml").read_text() + (closed.root / "pricing/hardware.yaml").read_text(): [],
        SPREAD: ["policy.idle: changed from separate to proportional"],
        "policy: {rate: null}": ["policy.rate: changed from class to node"],
        "policy: {shared: {name: logs, split: even}}": ["policy.shared[logs].split: changed from proportional to even"],
        "policy: [{rate: class}]": ["policy.shared[base]: removed", "policy.shared[logs]: removed"],
        "policy: {from: 2026-04-02, idle: proportional}": [],
        "rate_card: {class: box, ram: 3}": ["rate_card[box].ram: added"],
        f"rate_card: {{class: box, gpu: 9, until: {APRIL}}}": [],
        "reservations: {team: a, class: box, gpus: 3}": ["reservations[a, box].gpus: changed from 1 to 3"],
        "reservations: {team: b, class: box, gpus: 3}": ["reservations[b, box]: added"],
        "reservations: null": ["reservations[a, box]: removed"],
        "teams: {rules: {team: y, namespace: y}}": ["teams.rules[0] (team y): added"],
        "teams: {rules: []}": ["the former teams.rules[0] (team x): removed"],
        "external_models: {name: api, currency: EUR}": ["external_models[api].currency: changed from USD to EUR"],
        "classes: {box: {capex: {rack: $20, cables: null}}}": [
            "classes.box.capex.cables: removed",
            "classes.box.capex.rack: changed from 10 to 20 USD",
        ],
        f"sites: {{lab: {{pue: {{from: {APRIL}, value: 2}}}}}}": [f"sites.lab.pue[from {APRIL}]: added"],
        "depreciation: monthly": ["depreciation: changed from daily to monthly"],
    }
    assert {text: changes(text) for text in cases} == cases

    del closed.settings["teams"]
    closed.write()
    assert changes("teams: {rules: {team: y, namespace: y}, directory: {y: }}") == ["teams.rules[0] (team y): added"]

    # A day that no policy covers has the default one, and dated terms leave the other days as they are.
    closed.settings["policy"][0]["from"] = "2026-04-15"
    closed.write()
    path = edit_file(closed, "policy: {until: 2026-04-20, idle: proportional}")
    settings = WhatIf(Workspace.open(closed.root), path, "2026-04", closed.root.parent).after.workspace.settings
    policies = [settings.policy_on(date(2026, 4, day)) for day in (1, 15, 20)]
    assert [(one.idle.spread, len(one.shared)) for one in policies] == [
        ("proportional", 0),
        ("proportional", 2),
        ("separate", 2),
    ]


def test_a_month_follows_its_bills_its_meters_and_the_month_before(tmp_path):
    """April's bill of 26 pays for the estimates of both months: 5 each for `b`, and 15 for `c`."""
    estate = month_end(tmp_path / "workspace", "settled")
    estate.request(day=APRIL, team="c", model_id="ext", spend=30)
    deliver(estate, charge(26, APRIL, service="LLM"), covers={"models": "api", "rows": {"service": "LLM"}})
    add_lustre(estate)
    report(estate, APRIL, a=25, b=50)
    estate.run(MARCH, APRIL)

    # The estimates rise by 2 %, so the true-ups go from 0.4 and 0.6 to 0.2 and 0.3. The service costs 200 a day.
    text = "exchange_rates: {USD: 0.51}\nservices: {lustre: {opex_per_year: {lease: 73000}}}"
    assert column(ask(estate, text, "2026-04"), "change") == {"a": 25, "b": 49.9, "__idle__": 25}
    for text, message in {
        "teams: {rules: {team: c, bill_tags: {project: x}}}": "stored without the tag project",
        "services: {lustre: {capacity: 60}}": "line 1: services.lustre.capacity: with this, ",
        "meters: null": "line 1: meters: says what is fetched",
    }.items():
        assert message in refusal(estate, text, "--period", "2026-04")


def test_a_run_is_waived_by_how_it_ended_after_the_period(estate):
    """The job costs 2 an hour, and has run for three at midnight."""
    use_slurm_in_full(estate, queued(1, "a", (21, 24.5), day=MARCH, State="RUNNING", End="Unknown"), day=MARCH)
    price(estate, MARCH)
    use_slurm_in_full(estate, queued(1, "a", (21, 26), day=MARCH, State="NODE_FAIL"), day=APRIL)
    price(estate, APRIL)
    shutil.rmtree(estate.root / "data/facts" / APRIL)
    assert column(ask(estate, "policy: {waive: node_failed}", "2026-03"), "change") == {"a": -6, "__waived__": 6}
