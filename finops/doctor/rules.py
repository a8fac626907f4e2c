"""The doctor finds cost that the rules leave without a team, and settings that match nothing."""

import difflib
import glob
from collections.abc import Iterator
from typing import Any

from finops.config.fields import nearest
from finops.config.rules import team_key
from finops.config.settings import Settings
from finops.doctor.advice import Advice, Words, as_yaml, daily_cost
from finops.doctor.models import unused_model_selector
from finops.engine.database import Engine
from finops.schema.vocabulary import Vocabulary
from finops.sources.slurm.answer import PRIVATE_FIELDS


def unowned_namespaces(engine: Engine, currency: str, words: Words) -> Iterator[Advice]:
    for one in sorted(engine.read("unowned_namespace"), key=lambda one: -(one["cost"] or 0)):
        cluster, namespace, cost = one["cluster"], one["namespace"], daily_cost(one["cost"], currency)
        say = words.of(cluster)
        key = "account" if say.is_jobs_only else "namespace"
        rule: dict[str, Any] = {"team": "TEAM", "cluster": cluster, key: glob.escape(namespace)}
        # A rule beats a label, so it must not take the pods that already have a team.
        if one["has_owned_pods"]:
            rule["workload"] = [glob.escape(workload) for workload in one["unowned_workloads"]]
        if not one["unowned_workloads"]:
            text = f"Some pods in {cluster}/{namespace} lack the team that the rest of their workload has ({cost})."
            yield Advice("warn", f"{text} Label them alike.")
            continue
        text = f"{say('$Pods')} in {cluster}/{namespace} have no team ({cost})."
        yield Advice("warn", text, as_yaml({"teams": {"rules": [rule]}}))
    if engine.read("seen_workload") and not engine.read("unowned_namespace"):
        yield Advice("ok", words.of()("Every pod has a team."))


def unused_selectors(engine: Engine, currency: str, words: Words) -> Iterator[Advice]:
    for selector in engine.read("idle_selector"):
        target = selector["target"]
        if selector["purpose"] == "engine":
            mend = as_yaml({"engine_metrics": {"model_name": "SERVED_NAME"}})
            yield Advice("warn", f"The engine_metrics of model {target} match no series of an engine.", mend)
        elif selector["purpose"] == "rate":
            yield Advice("note", f"The rate for {target} matches nothing that ran that day.")
        elif selector["purpose"] != "model":
            yield _unused_rule(engine, selector)
        else:
            yield unused_model_selector(engine, selector, currency, words)


def _unused_rule(engine: Engine, selector: dict[str, Any]) -> Advice:
    field, pattern = selector["field"], selector["first_glob"]
    if field == "gateway_team":
        seen = engine.rows("select distinct coalesce(team_alias, team_id) as gateway_team from request_group")
    elif selector["subject"] == "bill":
        seen = engine.rows("select distinct provider, service, sub_account, category, line_item from booked_bill")
    else:
        seen = [row | {"account": row["namespace"]} for row in engine.read("seen_workload")]
    guess = difflib.get_close_matches(pattern, sorted({row[field] for row in seen if row.get(field)} - {pattern}), n=1)
    owner = "A rule of team" if selector["purpose"] == "team" else "The shared pool"
    text = f"{owner} {selector['target']} ({field} {pattern}) matches nothing, so it moves no cost."
    return (
        Advice("warn", f"{text} Did you mean:", as_yaml({field: glob.escape(guess[0])}))
        if guess
        else Advice("note", text)
    )


def unused_dimensions(engine: Engine, settings: Settings, say: Vocabulary) -> Iterator[Advice]:
    seen = {(row["position"], row["subject"]) for row in engine.read("seen_dimension")}
    for position, one in enumerate(settings.dimensions, 1):
        if one.slurm_field and (position, "pod") not in seen:
            column = PRIVATE_FIELDS[one.slurm_field]
            yield Advice("warn", f"No job has a {one.name}. Saved answers of sacct need the column {column} for it.")
        elif one.label and (position, "pod") not in seen:
            lack = "No pod or namespace has the label" if say.has_pods else "Jobs have partition, qos and wckey, not"
            yield Advice("warn", f"{lack} {one.label}, so {say('$pods')} have no {one.name}.")
        if one.is_for_requests and (position, "request") not in seen:
            wanted = [f"a tag that begins with '{one.gateway_tag}'"] if one.gateway_tag else []
            wanted += [f"the field {one.gateway_field}"] if one.gateway_field else []
            yield Advice("warn", f"No charged request has {' or '.join(wanted)}, so tokens have no {one.name}.")
        if one.bill_tag and settings.bills and (position, "bill") not in seen:
            yield Advice("warn", f"No charged row of a bill has the tag {one.bill_tag}, so bills have no {one.name}.")


def unknown_reserving_teams(engine: Engine, settings: Settings) -> Iterator[Advice]:
    if settings.reservations:
        engine.build("reservation", "holding", "token_use")
        seen = {row["team"] for row in engine.rows("select team from holding union select team from token_use")}
        known = seen | set(map(team_key, settings.teams.directory))
        for team in sorted({row["team"] for row in engine.rows("select team from reservation")} - known):
            text = f"{team} has a reservation, but is not in teams.directory and ran nothing."
            yield Advice("warn", f"{text} {nearest(team, known)}")
