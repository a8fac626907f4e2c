"""`finops erase` on a workspace with one person in every source, a closed month and a correction."""

import json
import re
import shutil
from pathlib import Path

import pytest

from tests.store.test_releases import TEAMS, unpacked
from tests.support.bills import charge, deliver
from tests.support.erasure import DAILY, NAME, POD, assert_amounts, holders, with_a_person
from tests.support.estate import Estate, near
from tests.support.month_end import APRIL, MARCH, corrections, done, freeze, journal, month_end, price
from tests.support.pages import assert_links_stay_with_their_owner

ADJUSTMENT = f"date,amount,team,description\n{MARCH},7,a,Laptop of {{}}\n"
RULED = {"a": 2 * 56 + 28 + 7, "b": 2 * 33 + 28, "__idle__": 2 * 84 - 2 * 28}


@pytest.fixture
def lived(built_once, tmp_path):
    return built_once(with_a_person).copy_to(tmp_path / "lived")


def ruled_by_name(root):
    """March was closed under two rules and an adjustment that have the name. It has been taken out of them since."""
    estate = month_end(root)
    rules = [
        {"team": "a", "workload": "quillfeather-*"},
        {"team": "b", "labels": {"owner": "quillfeather@example.com"}},
    ]
    estate.settings["teams"]["rules"] = rules
    estate.pod("quillfeather-0", gpus=1, day=MARCH)
    estate.pod("other", cores=10, labels={"owner": "quillfeather@example.com"}, day=MARCH)
    estate.put("pricing/adjustments.csv", ADJUSTMENT.format("Quillfeather"))
    done(price(estate, MARCH, APRIL), "close", "2026-03")
    del estate.settings["teams"]["rules"]
    estate.put("pricing/adjustments.csv", ADJUSTMENT.format("a colleague"))
    estate.write()
    return estate


def contents(estate):
    return {path: path.read_bytes() for path in estate.root.rglob("*") if path.is_file()}


def manifest(estate, month="2026-03"):
    return json.loads((estate.root / "data/closed" / month / "manifest.json").read_text())


def seals(estate):
    return dict(re.findall(r"^(\d{4}-\d\d) .* ([0-9a-f]{64})$", done(estate, "verify"), re.M))


def test_the_name_goes_and_stays_away_and_every_amount_stays(lived):
    done(lived, "export", "--to", "parquet", lived.root / "bi", "--doubles")
    done(lived, "now")
    (lived.root / "focus_exports/2026-03/journal.csv").write_text("edited")
    done(lived, "verify", "--restore")
    lived.put("data/scratch/killed/rows.json", POD)
    lived.put(f"data/inputs/container/c1/{MARCH}.damaged", POD)
    assert_amounts(lived)
    before, seal, booked = contents(lived), seals(lived)["2026-03"], journal(lived)
    rows = {name: len(rows) for name, rows in lived.tables().items()}

    shown = done(lived, "erase", NAME)
    assert contents(lived) == before
    for part in ("Stored inputs", "Closed months", "Warehouse", POD, "Zofia_Quillfeather", "your own"):
        assert part in shown
    assert "data/closed/2026-03/exports.zip" in holders(lived.root)

    said = done(lived, "erase", NAME, "--yes")
    assert holders(lived.root) == []
    assert f"sacct/{MARCH}.txt" in said.partition("files of your own")[2]
    assert all(path.read_bytes() == before[path] for path in lived.root.glob("in/**/*") if path.is_file())
    assert_amounts(lived)
    assert (journal(lived), {name: len(rows) for name, rows in lived.tables().items()}) == (booked, rows)
    [changed] = lived.root.glob("focus_exports/*.changed-*")
    shutil.rmtree(changed)
    assert_links_stay_with_their_owner(lived.root / "focus_exports")
    [erasure] = manifest(lived)["erasures"]
    assert erasure["former_manifest"] == seal != (new_seal := seals(lived)["2026-03"])
    assert f"2026-03 has a new seal. Manifest: SHA-256 {new_seal}" in said
    assert f"when a name was erased. Its manifest was {seal}" in done(lived, "verify")

    # A fetch gives the same rows, whether it is merged with what is held or replaces it.
    erased = lived.tables()
    for flags in ([], ["--replace-inputs"]):
        assert lived.cli_run(*flags, first=MARCH, last=APRIL).code == 0
        assert (lived.tables(), holders(lived.root)) == (erased, [])
    # A new delivery replaces the old one, and is not counted beside it.
    charges = [
        charge(cost, day, account=f"{NAME}-sandbox", tags={"team": "k"}) for cost, day in [(9, MARCH), (10, APRIL)]
    ]
    deliver(lived, *charges, file=f"from-{NAME}.csv")
    assert lived.run(APRIL, depth="settled").teams()["k"] == near(2 * DAILY["k"] + 1)
    assert "erased before" in done(lived, "erase", NAME.upper())
    assert (holders(lived.root), seals(lived)) == ([], {"2026-03": new_seal})

    lived.settings["teams"]["rules"] = [{"team": "a", "workload": POD}]
    outcome = lived.cli_run(first=APRIL)
    assert (outcome.code, "has a name that was erased" in outcome.err, "jupyter-erased" in outcome.err) == (
        2,
        True,
        True,
    )
    (lived.root / "data/inputs/mask_key.json").unlink()
    assert "would store the erased names again" in lived.cli_run(first=APRIL).err


def test_an_erasure_that_was_killed_is_finished_by_the_next(built_once, tmp_path, monkeypatch):
    """A copy of the workspace, taken just before a rename, is what a kill at that moment leaves."""
    estate = built_once(ruled_by_name).copy_to(tmp_path / "whole")
    moments = {
        "drafting": r"\.erasing\.draft/closed",
        "moving": "data/inputs/container",
        "publishing": r"finops\.duckdb",
    }
    killed, rename = {}, Path.replace

    def renaming(path, to):
        for moment in (one for one, place in moments.items() if one not in killed and re.search(place, str(to))):
            killed[moment] = Estate.existing(shutil.copytree(estate.root, tmp_path / moment))
        return rename(path, to)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", renaming)
        done(estate, "erase", "quillfeather", "--yes")
    for moment in ("drafting", "moving"):
        assert "give that command again" in killed[moment].cli_run("--replace-inputs", first=APRIL, write=False).err
    for moment in moments:
        assert "2026-03 has a new seal" in done(again := killed[moment], "erase", "quillfeather", "--yes")
        assert (holders(again.root), len(manifest(again)["erasures"]), list(seals(again))) == ([], 1, ["2026-03"])
        # The rules of the close still find her pods.
        assert (again.teams(), corrections(again)) == (near(RULED), {})


@pytest.mark.parametrize("inputs", ["expired", "lost"])
def test_a_closed_month_without_its_inputs(built_once, tmp_path, inputs):
    estate = built_once(ruled_by_name).copy_to(tmp_path / "ruled")
    if inputs == "expired":
        estate.settings["keep_inputs_days"] = 1
        estate.put("pricing/adjustments.csv", ADJUSTMENT.format("Quillfeather"))
        assert (estate.run(APRIL).root / "data/closed/2026-03.expired").exists()
        estate.put("pricing/adjustments.csv", ADJUSTMENT.format("a colleague"))
    else:
        # Energy doubles, which adds a seventh to each node's day of 168. March then lives on in its last revision.
        estate.hardware["sites"]["lab"]["energy_price_kwh"] = 2
        estate.run(APRIL, depth="settled").release()
        (estate.root / f"data/inputs/container/c1/{MARCH}.parquet").unlink()
    done(estate, "erase", "quillfeather", "--yes")
    assert (holders(estate.root), list(seals(estate)), estate.findings("adjustment_not_booked")) == (
        [],
        ["2026-03"],
        {},
    )
    assert corrections(estate) == near({"a": 12, "b": 8, "__idle__": 4} if inputs == "lost" else {})


def test_an_address_loses_its_mask_and_later_closes_are_chained_anew(built_once, tmp_path):
    estate = built_once(ruled_by_name).copy_to(tmp_path / "ruled")
    before = seals(estate)
    freeze(estate, "2026-04")
    [mask] = set(re.findall("masked-[0-9a-f]{12}", estate.stored_text()))
    assert mask in done(estate, "erase", "Quillfeather@Example.com", "--yes")
    assert manifest(estate, "2026-04")["previous_manifest"] == seals(estate)["2026-03"] != before["2026-03"]
    # The inputs are as the last close saw them, also when fetched again, so a new price is not put down to late data.
    estate.hardware["sites"]["lab"]["energy_price_kwh"] = 2
    estate.run(MARCH, depth="settled")
    assert holders(estate.root, f"{mask}|quillfeather@") == []
    of_march = (
        f"select team, cause, sum(amount) from corrections where original_day = '{MARCH}' group by all order by 1"
    )
    assert estate.sql(of_march) == [
        (team, "price book", near(cost)) for team, cost in [("__idle__", 4), ("a", 12), ("b", 8)]
    ]


def test_a_workspace_of_the_first_release(tmp_path):
    estate = unpacked("0.1.0", tmp_path)
    # The name of one of its pods stands in for a person's.
    done(estate, "erase", "train", "--yes")
    assert (holders(tmp_path, r"\btrain\b"), list(seals(estate))) == ([], ["2026-03"])
    assert (estate.teams(), estate.sql("select team, cause, amount from corrections")) == (
        near(TEAMS),
        [("b", "late data", 15)],
    )


def test_what_could_change_a_figure_or_a_page_is_refused_and_nothing_changes(lived):
    lived.settings["teams"]["rules"] = [{"team": "a", "labels": {"squad": "x"}}, {"team": "b", "workload": "*-quill*"}]
    lived.write()
    lived.put("pricing/adjustments.csv", f"date,amount,team,description\n{APRIL},0,a,Laptop of Ludmilla\n")
    before = contents(lived)
    for text, said in {
        "jo": "too short",
        "2026-03-31": "a number, a date or a checksum",
        "zofia*": "has the sign '*'",
        "__idle__": "a word that finops itself writes",
        "unmeasured": "a word that finops itself writes",
        "April": "a word that finops itself writes",
        "squa": r"finops.yaml, line",
        "Ludmilla": "adjustments.csv, line 2",
        NAME: "'*-quill*' matches only one of",
    }.items():
        outcome = lived.cli("erase", text, "--yes")
        assert (outcome.code, said in outcome.err) == (2, True), (text, outcome.err)
    assert contents(lived) == before


@pytest.mark.settled
def test_a_pseudonym_must_not_win_a_request_from_someone_else(estate):
    estate.settings["dimensions"] = [{"name": "who", "gateway_tag": "who:"}]
    estate.heartbeat()
    # A pseudonym sorts after `anna` and before `maria`, and the name after both.
    estate.request(request_tags=["who:quillfeather", "who:anna"])
    assert "As:" in done(estate.run(), "erase", "quillfeather")
    estate.request(request_tags=["who:quillfeather", "who:maria"])
    outcome = estate.run().cli("erase", "quillfeather", "--yes")
    assert (outcome.code, "several tags that begin with 'who:'" in outcome.err) == (2, True)
    assert "check the spelling" in done(estate, "erase", "quilfeather", "--yes")


def test_a_team_is_refused_and_so_is_a_closed_month_that_was_altered(closed):
    closed.pod("quillfeather", cores=1, team="team-ludmilla", day=APRIL)
    closed.run(APRIL, depth="settled")
    outcome = closed.cli("erase", "Ludmilla", "--yes")
    assert (outcome.code, "the name of the team team-ludmilla, in" in outcome.err) == (2, True)
    with (closed.root / "data/closed/2026-03/finops.yaml").open("a") as file:
        file.write("# quillfeather\n")
    outcome = closed.cli("erase", "quillfeather", "--yes")
    assert (outcome.code, "has changed since the close" in outcome.err, "erasures" in manifest(closed)) == (
        1,
        True,
        False,
    )
