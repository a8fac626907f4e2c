"""Each output speaks of what its cluster has: jobs and accounts under Slurm."""

import re

import openpyxl

from finops.config.workspace import Workspace
from finops.delivery.statement_mails import statement_mails
from finops.schema import finding_codes
from finops.schema.vocabulary import Vocabulary
from finops.terminal.summary import print_summary
from finops.views.report import open_report
from tests.support.pages import soup
from tests.support.slurm import job, use_slurm

OF_KUBERNETES = "pods?|namespaces?|containers?|workloads?|kubernetes|kube-state-metrics|opencost"
COMMANDS = ["report", "report --by account,job", "explain --account physics", "explain --job 3"]


def mentions(words, *texts):
    """Names in backticks are those of settings and flags."""
    return [found[0] for found in re.finditer(rf"(?i).*\b({words})\b.*", re.sub("`.*?`", "", "\n".join(texts)))]


def pages(estate):
    for path in (estate.root / "focus_exports/2026-03").rglob("*"):
        if path.suffix == ".html":
            yield soup(path).get_text("\n")
        elif path.suffix == ".xlsx":
            yield from (str(row) for sheet in openpyxl.load_workbook(path) for row in sheet.values)


def with_jobs(estate):
    """Jobs that serve a model, are shared, have no account, and together claim more than the node has."""
    use_slurm(
        estate,
        job(1, hours=(0, 24)),
        job(2, "serving", hours=(0, 24), tres="cpu=1,gres/gpu=1,mem=5G"),
        job(3, "ops", tres="cpu=9,mem=5G"),
        job(4, "", tres="cpu=1,mem=5G"),
    )
    models = {"llm": "serving", "lost": "none"}
    estate.settings |= {
        "models": [
            {"name": name, "pods": {"account": one}, "requests": {"model_id": name}} for name, one in models.items()
        ],
        "policy": {"idle": "proportional", "shared": [{"name": "ops", "pods": {"account": "ops"}}]},
        "dimensions": ["partition"],
        "teams": {"directory": {"physics": {"recipients": ["a@example.com"], "parent": "science"}, "science": {}}},
    }
    for name in models:
        estate.request(model_id=name)


def test_jobs_and_accounts_under_slurm(estate, capsys):
    with_jobs(estate)
    workspace = Workspace.open(estate.run().root)
    print_summary(workspace, ["2026-03"])
    with open_report(workspace) as report:
        [mail] = statement_mails(workspace, report, "2026-03")
    outcomes = [estate.cli(*command.split()) for command in COMMANDS]
    assert [outcome.code for outcome in outcomes] == [0] * len(COMMANDS)
    focus = "concat_ws(' ', ChargeDescription, ResourceType, ServiceName, ServiceSubcategory, SubAccountType)"
    queries = ["message from findings", "advice from waste", "source from coverage", f"{focus} from focus"]
    stored = [text for query in queries for (text,) in estate.sql(f"select {query}")]
    said = "\n".join([capsys.readouterr().out, mail.text, *(one.out for one in outcomes), *stored, *pages(estate)])
    assert mentions(OF_KUBERNETES, said.replace(str(estate.root), "")) == []
    for text in ("Own jobs", "Your jobs held", "Account c1/physics", "Jobs claimed", "End the job", "Slurm Node"):
        assert text in said


def test_a_cluster_with_both_has_both_words_except_where_a_finding_is_about_one():
    both, codes = Vocabulary(has_pods=True, has_jobs=True), {one.code: one for one in finding_codes()}
    assert both("Own $pods, by $namespace; see `pods`") == "Own pods and jobs, by namespace or account; see `pods`"
    assert codes["unowned_pods"].meaning_in(both) == "Pods and jobs have no team."
    assert "For jobs: Have Slurm require an account" in codes["unowned_pods"].cure_in(both)
    assert "no label of any pod or namespace, so" in codes["labels_not_exported"].meaning_in(both)
    assert codes["unowned_pods"].meaning_in(Vocabulary()) == "Pods have no team."
    assert "$" not in "".join(one.meaning_in(both) + one.cure_in(both) for one in codes.values())
