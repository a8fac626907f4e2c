"""The doctor drafts `models` from the engines and the gateways, and mends those whose selectors match nothing."""

import difflib
import glob
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from finops.common.errors import listing
from finops.config.settings import Settings
from finops.doctor.advice import Advice, Words, as_yaml, daily_cost
from finops.engine.database import Engine, Rows
from finops.starter.models import SeenEngine, draft_models, short_name


def _closest(name: str, candidates: dict[str, Any]) -> Any:
    matches = difflib.get_close_matches(name, candidates, n=1, cutoff=0.3)
    return candidates[matches[0]] if matches else None


def _unmapped(engine: Engine) -> dict[str, Rows]:
    """Returns the deployments that match no model, grouped by the name of what they serve."""
    by_name = defaultdict(list)
    for one in engine.read("seen_deployment"):
        if one["model"] == "__unmapped__":
            by_name[short_name(one["logged_model"] or one["model_id"] or "unnamed")].append(one)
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


def _seen(row: dict[str, Any]) -> SeenEngine:
    return SeenEngine(row["namespace"] or "", row["workload"] or "", row["served_name"], row["is_job"])


def _take_calls_to(seen: SeenEngine, unmapped: dict[str, Rows]) -> Rows:
    """Takes out the deployments that have the engine's address, or else its model's name and no vendor's spend."""
    hosts = {seen.workload, f"{seen.workload}.{seen.namespace}"}
    taken = []
    for name, deployments in list(unmapped.items()):
        for one in list(deployments):
            host = ".".join((one["api_base_host"] or "").partition(":")[0].split(".")[:2])
            is_named = name == short_name(seen.served_name) and not _looks_external(one, [vars(seen)])
            if host in hosts - {""} or is_named:
                taken.append(one)
                deployments.remove(one)
        if not deployments:
            del unmapped[name]
    return taken


def _from_engines(engine: Engine, settings: Settings, unmapped: dict[str, Rows]) -> Iterator[Advice]:
    found = sorted(engine.read("seen_engine"), key=_seen)
    free = [_seen(row) for row in found if row["workload"] and not row["model"]]
    taken = [one.name for one in settings.models] + [one.name for one in settings.external_models]
    for entry, seen in draft_models(free, taken):
        calls = _take_calls_to(seen, unmapped)
        mend = entry | ({"requests": _requests_for(calls)} if calls else {})
        text = f"The engine of {seen.served_name or seen.workload} is in no model, so its tokens have no price."
        text += " Narrow `pods` if the account runs other jobs too." * seen.is_job
        yield Advice("warn", text, as_yaml({"models": [mend]}))
    without_requests = {one.name for one in settings.models if not one.requests}
    for row in (row for row in found if row["model"] in without_requests):
        if calls := _take_calls_to(_seen(row), unmapped):
            text = f"Requests for model {row['model']} match no model, so its callers pay nothing. Add to its entry:"
            yield Advice("warn", text, as_yaml({"requests": _requests_for(calls)}))
    if unplaced := [row["served_name"] or "llama.cpp" for row in found if not (row["workload"] or row["model"])]:
        yield Advice(
            "warn",
            f"The series of {listing(unplaced)} name no pod or job, and so are in no model. Scrape them with the "
            "labels namespace and pod, or slurm_job_id. Or select them with a model's engine_metrics.",
        )
    if counted := sorted({row["model"] for row in found if row["model"]}):
        yield Advice("ok", f"Engines count the tokens of {listing(counted)}.")


def unmapped_models(engine: Engine, settings: Settings, words: Words) -> Iterator[Advice]:
    workloads, unmapped = engine.read("seen_workload"), _unmapped(engine)
    if engine.read("seen_deployment") and not unmapped:
        yield Advice("ok", "Every request has a model.")
    yield from _from_engines(engine, settings, unmapped)
    for name, deployments in unmapped.items():
        requests = _requests_for(deployments)
        if all(_looks_external(one, workloads) for one in deployments):
            mend = {"external_models": [{"name": name, "vendor": "VENDOR", "requests": requests}]}
        else:
            mend = {"models": [{"name": name, "pods": _pods_for(name, workloads, words), "requests": requests}]}
        tokens, spend = (sum(one[column] for one in deployments) for column in ("tokens", "spend"))
        what = f"{tokens:,} tokens; the gateway's spend is {daily_cost(spend, 'USD')}"
        yield Advice("warn", f"Requests for {name} match no model ({what}).", as_yaml(mend))


def unused_model_selector(engine: Engine, selector: dict[str, Any], currency: str, words: Words) -> Advice:
    target, pods, workloads = selector["target"], words.of()("pods"), engine.read("seen_workload")
    if selector["subject"] == "pod":
        tokens = sum(one["tokens"] for one in engine.read("seen_deployment") if one["model"] == target)
        text = f"The {pods} of model {target} match nothing, so its {tokens:,} tokens have no cost."
        return Advice("warn", text, as_yaml({"pods": _pods_for(target, workloads, words)}))
    held = [one["cost"] for one in workloads if one["model"] == target and one["cost"]]
    candidate = _closest(target, _unmapped(engine))
    kept = f", so its {pods}' {daily_cost(sum(held), currency)} stay with their owners" if held else ""
    mend = as_yaml({"requests": _requests_for(candidate) if candidate else {"model_id": "MODEL_ID"}})
    return Advice("warn", f"The requests of model {target} match nothing{kept}.", mend)
