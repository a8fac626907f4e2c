"""finops.yaml: every fault gets one message with its place."""

import pytest

from finops.config.workspace import Workspace

BASE = "organisation: Test\nclusters:\n  - {name: c1, opencost: {files: in}}\n"
MODEL = "{name: m, pods: {namespace: a}, requests: {model: b}}"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (BASE + "curency: EUR\n", "line 4: curency: unknown key 'curency'. Did you mean 'currency'?"),
        (BASE.replace("files", "file"), "line 3: clusters[0].opencost.file: unknown key 'file'. Did you mean 'files'?"),
        (BASE + "teams:\n  rules:\n    - {team: a, namespaces: b}\n", "line 6: teams.rules[0].namespaces: unknown key"),
        ("organisation: Test\n", "clusters: is required"),
        ("", "organisation: is required"),
        ("- a\n", "must be a mapping"),
        (BASE + "organisation: Twice\n", "line 4: not valid YAML: the key 'organisation' is there twice"),
        (BASE + "\tcurrency: EUR\n", "line 4: not valid YAML"),
        (BASE + "start: 1 March\n", "start: '1 March' is not a date"),
        (BASE + "focus_version: 1.1\n", "must be '1.0', '1.2', '1.3' or '1.4'"),
        (BASE + "schedule: {cron: nightly}\n", "is not a cron line"),
        (BASE + "schedule: {cron: '61 25 * * *'}\n", "is not a cron line"),
        (BASE + "policy: {idle: spread}\n", "policy.idle: 'spread' is no idle policy"),
        (BASE + "policy: {shared: [{name: p, pods: {namespace: a}, split: {a: 0}}]}\n", "shares above 0"),
        (BASE + "teams: {rules: [{team: a}]}\n", "says nothing about what it selects"),
        (BASE + "teams: {rules: [{team: __idle__, namespace: a}]}\n", "is reserved"),
        (BASE + "teams: {rules: [{team: a, namespace: a, gateway_team: b}]}\n", "pods or gateway requests, not both"),
        (BASE + "teams: {rules: [{team: a, gateway_team: b, book_to: {cluster: c2, namespace: n}}]}\n", "cluster 'c2'"),
        (BASE + "teams: {rules: [{team: a, gateway_team: '*@example.com'}]}\n", "addresses are never stored"),
        (BASE + "models: [{name: m}]\n", "models[0]: needs `requests`. Only a model with its own `pods`"),
        (BASE + f"models: [{MODEL[:-1]}, weights: mesured}}]\n", "models[0].weights: 'mesured' are no weights"),
        (BASE + f"models: [{MODEL[:-1]}, target: {{ttft: 1}}}}]\n", "target.ttft: unknown key 'ttft'. Did you mean"),
        (BASE + f"models: [{MODEL[:-1]}, target: {{tpot_ms: 0}}}}]\n", "models[0].target.tpot_ms: must be"),
        (BASE + f"models: [{MODEL[:-1]}, unit: seconds}}]\n", "models[0].unit: must be 'tokens', 'audio_seconds'"),
        (BASE + f"models: [{MODEL[:-1]}, unit: images, price_per_1m_weighted_tokens: 1}}]\n", "needs the unit tokens"),
        (
            BASE + f"models: [{MODEL[:-1]}, until: 2026-03-09}}, {MODEL[:-1]}, from: 2026-03-09, unit: images}}]\n",
            "m changes its unit on 2026-03-09",
        ),
        (BASE + f"models: [{MODEL}, {MODEL}]\n", "two entries are named 'm'"),
        (BASE + "models: [{name: a, served_by: b, requests: {model: a}}]\n", "no model with pods"),
        (BASE + "  - {name: C1, opencost: {files: in}}\n", "two are named 'c1'"),
        (BASE.replace("c1", "../c1"), "also names a folder"),
        (BASE.replace("files: in", "url: opencost:9003"), "must be an address"),
        (BASE.replace("files: in", "files: in, url: 'http://127.0.0.1'"), "exactly one of url, files"),
        (BASE.replace("files: in", "url: 'http://me:SECRET@127.0.0.1'"), "must hold no password"),
        (BASE.replace("files: in", "files: in, api_key_env: sk-SECRET"), "name of an environment variable"),
        (BASE + "fiscal_year_start: April\n", "Give its number, as 4 for April"),
        (BASE + "teams: {aliases: {a: b, B: c, c: {team: A, from: 2026-04-01}}}\n", "from 2026-04-01: a → b → c → a"),
        (BASE + "teams: {directory: {a: {parent: b}, b: {parent: a}}}\n", "directory.a: goes round in a circle"),
        (BASE + "teams: {directory: {a: {parent: a}}}\n", "circle: a → a"),
        (BASE + "teams: {directory: {a: {parent: tec}, tech: }}\n", "a.parent: 'tec' is not in teams.directory"),
        (BASE + "teams: {directory: {a: {parent: [b, c]}}}\n", "takes one value, or dated ones"),
        (BASE + "teams: {directory: {a: {budget_per_year: -1}}}\n", "a.budget_per_year: must be greater"),
        (BASE + "rate_card: [{class: box, gpu: 2,50}]\n", "rate_card[0].50: is the rest of a number"),
        (BASE + "rate_card: [{class: box}]\n", "rate_card[0]: sets no rate"),
        (BASE + "rate_card: [{class: box, gpu: 1}, {class: box, cpu: 1}]\n", "rate_card[1]: box has two entries"),
        (BASE + "rate_card:\n- {class: bx, gpu: 1}\n", "line 5: rate_card[0].class: hardware.yaml has no class 'bx'"),
        (BASE + "rate_card: [{class: box, storage: 1}]\n", "rate_card[0].storage: box has no storage"),
        (BASE + "reservations: [{team: a, class: box, gpus: 1, cluster: c2}]\n", "reservations[0].cluster: 'c2'"),
        (BASE + "reservations: [{team: __recovery__, class: box, gpus: 1}]\n", "is reserved"),
        (BASE + "dimensions: [{name: customer}]\n", "Add label, slurm_field, gateway_tag, gateway_field or bill_tag"),
        (BASE + "dimensions: [a, {name: a, label: b}]\n", "two are named 'a'"),
    ],
)
def test_faults(estate, text, expected):
    estate.write()
    estate.put("finops.yaml", text)
    outcome = estate.cli("run")
    assert outcome.code == 2
    assert outcome.err.count("\n") == 1
    assert "finops.yaml, line" in outcome.err
    assert expected in outcome.err
    assert "SECRET" not in outcome.err


def test_text_stays_as_typed(estate):
    teams = "teams:\n  rules: [{team: no, labels: {paid: true}}]\n  directory: {no: {cost_centre: 0410}, other: }\n"
    estate.put("finops.yaml", (BASE + "focus_version: 1.0\ngateways:\n" + teams).encode("utf-16"))
    settings = Workspace.open(estate.root).settings
    assert settings.teams.rules[0].conditions() == [("label", "paid", ["true"])]
    assert settings.teams.directory["no"].cost_centre[0].value == "0410"
    assert (settings.focus_version, settings.gateways) == ("1.0", [])
