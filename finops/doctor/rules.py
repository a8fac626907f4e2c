"""The doctor finds cost that the rules leave without a team or a model, and settings that match nothing."""

import difflib
import glob
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from finops.config.fields import nearest
from finops.config.rules import team_key
from finops.config.settings import Settings
from finops.doctor.advice import Advice, Words, as_yaml, daily_cost
from finops.engine.database import Engine, Rows
from finops.schema.vocabulary import Vocabulary
from finops.sources.slurm.answer import PRIVATE_FIELDS


def _closest(name: str, candidates: dict[str, Any]) -> Any:
    matches = difflib.get_close_matches(name, candidates, n=1, cutoff=0.3)
    return candidates[matches[0]] if matches else None


def _unmapped(engine: Engine) -> dict[str, Rows]:
    """Returns the deployments that match no model, grouped by the name of what they serve."""
    by_name = defaultdict(list)
    for one in engine.read("seen_deployment"):
        if one["model"] == "__unmapped__":
            by_name[(one["logged_model"] or one["model_id"] or "unnamed").rpartition("/")[2].lower()].append(one)
    return by_name


def _requests_for(deployments: Rows) -> dict[str, list[str]]:
    columns = {"model_id": "model_id", "model": "logged_model", "api_base_host": "api_base_host", "gateway": "gateway"}
    key = next(key for key, column in columns.items() if all(one[column] for one in deployments))
    return {key: sorted({glob.escape(one[columns[key]]) for one in deployments})}


def _looks_external(deployment: dict[str, Any], workloads: Rows) -> bool:
    """Spend alone proves nothing: a gateway may price self-hosted models too."""
    last_label = (deployment["api_base_host"] or "").partition(":")[0].rpartition(".")[2]
    is_inside = last_label.isdigit() or last_label in {"svc", "local", *(one["namespace"] for one in workloads)}
    return bool(deployment["spend"]) and not is_inside and "vllm" not in (deployment["logged_model"] or "")


def _pods_for(model: str, workloads: Rows, words: Words) -> dict[str, str]:
    if words.of().is_jobs_only:
        # A job's id is new each time.
        return {"account": "ACCOUNT"}
    free = {one["workload"]: one for one in workloads if one["has_gpus"] and not one["model"]}
    workload = _closest(model, free) or {"namespace": "NAMESPACE", "workload": "WORKLOAD"}
    return {key: glob.escape(workload[key]) for key in ("namespace", "workload")}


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


def unmapped_models(engine: Engine, words: Words) -> Iterator[Advice]:
    workloads, unmapped = engine.read("seen_workload"), _unmapped(engine)
    for name, deployments in unmapped.items():
        requests = _requests_for(deployments)
        if all(_looks_external(one, workloads) for one in deployments):
            mend = {"external_models": [{"name": name, "vendor": "VENDOR", "requests": requests}]}
        else:
            mend = {"models": [{"name": name, "pods": _pods_for(name, workloads, words), "requests": requests}]}
        tokens, spend = (sum(one[column] for one in deployments) for column in ("tokens", "spend"))
        what = f"{tokens:,} tokens; the gateway's spend is {daily_cost(spend, 'USD')}"
        yield Advice("warn", f"Requests for {name} match no model ({what}).", as_yaml(mend))
    if engine.read("seen_deployment") and not unmapped:
        yield Advice("ok", "Every request has a model.")


def unused_selectors(engine: Engine, currency: str, words: Words) -> Iterator[Advice]:
    pods = words.of()("pods")
    workloads, deployments = engine.read("seen_workload"), engine.read("seen_deployment")
    for selector in engine.read("idle_selector"):
        target = selector["target"]
        if selector["purpose"] == "engine":
            mend = as_yaml({"engine_metrics": {"model_name": "SERVED_NAME"}})
            yield Advice("warn", f"The engine_metrics of model {target} match no vLLM series.", mend)
        elif selector["purpose"] == "rate":
            yield Advice("note", f"The rate for {target} matches nothing that ran that day.")
        elif selector["purpose"] != "model":
            yield _unused_rule(engine, selector)
        elif selector["subject"] == "pod":
            tokens = sum(one["tokens"] for one in deployments if one["model"] == target)
            text = f"The {pods} of model {target} match nothing, so its {tokens:,} tokens have no cost."
            yield Advice("warn", text, as_yaml({"pods": _pods_for(target, workloads, words)}))
        else:
            held = [one["cost"] for one in workloads if one["model"] == target and one["cost"]]
            candidate = _closest(target, _unmapped(engine))
            kept = f", so its {pods}' {daily_cost(sum(held), currency)} stay with their owners" if held else ""
            mend = as_yaml({"requests": _requests_for(candidate) if candidate else {"model_id": "MODEL_ID"}})
            yield Advice("warn", f"The requests of model {target} match nothing{kept}.", mend)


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
