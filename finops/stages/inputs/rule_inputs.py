"""This module gives the facts stage the settings that apply on one day."""

from collections.abc import Iterator
from datetime import date
from typing import Any

from finops.config.fields import label_key
from finops.config.rates import level_rates_on, rates_on
from finops.config.rules import Condition, ExternalModel, Model, PodSelector, SharedPool
from finops.config.teams import Teams
from finops.config.workspace import Workspace
from finops.engine.database import Rows
from finops.stages.inputs.private_text import without_private_text
from finops.stages.inputs.scheduler_inputs import scheduler_inputs
from finops.stages.inputs.team_inputs import line_rows


def rule_inputs(workspace: Workspace, day: date, finished_hours: int = 24) -> dict[str, Rows]:
    settings = workspace.settings
    selectors = list(_selectors(workspace, day))
    models = [model for model in settings.models if model.applies_on(day)]
    return scheduler_inputs(settings, day) | {
        "run_day": [_run_day(workspace, day) | {"finished_hours": finished_hours}],
        "team_alias": [{"alias": name, "team": team} for name, team in _aliases(settings.teams, day).items()],
        "selector": [row | {"selector_id": number} for number, (row, _) in enumerate(selectors)],
        "selector_condition": [
            {"selector_id": number, "field": field, "label_key": key, "globs": globs}
            for number, (_, conditions) in enumerate(selectors)
            for field, key, globs in conditions
        ],
        "model_entry": [
            *(_self_hosted(model, models) for model in models),
            *(_external(workspace, model, day) for model in settings.external_models if model.applies_on(day)),
        ],
        "pool_entry": [
            {"pool": pool.name, "split": pool.split, **share}
            for pool in _pools(workspace, day)
            for share in [{"team": team, "share": share} for team, share in pool.shares.items()] or [{}]
        ],
        "rate_entry": [
            {"node_class": rate.node_class, "resource": resource, "rate": f"{value:.12f}"}
            for rate in rates_on(settings.rate_card, day)
            for resource, value in rate.by_resource.items()
        ],
        "level_rate": [
            {"target": rate.name, "node_class": rate.node_class, "resource": resource, "rate": f"{value:.12f}"}
            for rate in level_rates_on(settings.rate_card, day)
            for resource, value in rate.by_resource.items()
        ],
        "reservation_entry": [
            one.model_dump(include={"team", "node_class", "cluster", "gpus"})
            for one in settings.reservations
            if one.applies_on(day)
        ],
        "team_line": line_rows(settings.teams, day) if settings.reservations else [],
    }


def _aliases(teams: Teams, day: date) -> dict[str, str]:
    """An alias also matches its mask. So a listed team whose name is masked in the inputs keeps its entry."""
    return {name: name for name in teams.directory if without_private_text(name) != name} | teams.aliases_on(day)


def _run_day(workspace: Workspace, day: date) -> dict[str, Any]:
    settings = workspace.settings
    policy = settings.policy_on(day)
    return {
        "day": day,
        "depreciation": settings.depreciation,
        "energy": settings.energy,
        "rate_policy": policy.rate,
        "idle_policy": policy.idle.spread,
        "idle_owner": policy.idle.owner,
        "idle_scope": policy.idle_scope,
        "team_label": label_key(settings.teams.label),
        "listed_teams": list(settings.teams.directory) if settings.teams.only_listed else None,
        "dimension_labels": [one.label and label_key(one.label) for one in settings.dimensions],
        "dimension_fields": [one.slurm_field for one in settings.dimensions],
        "waived_outcomes": policy.waive,
        "team_tag": settings.teams.label,
        "dimension_tags": [one.bill_tag for one in settings.dimensions],
        "currency": settings.currency,
        "usd_rate": workspace.price_book.known_rate("USD", day),
    }


def _pools(workspace: Workspace, day: date) -> list[SharedPool]:
    return [pool for pool in workspace.settings.policy_on(day).shared if pool.applies_on(day)]


def _selectors(workspace: Workspace, day: date) -> Iterator[tuple[dict[str, Any], list[Condition]]]:
    """Yields each selector with its conditions, in order of precedence."""

    def selector(subject: str, purpose: str, target: str, place: str = "") -> dict[str, Any]:
        return {"subject": subject, "purpose": purpose, "target": target, "place": place}

    settings = workspace.settings
    for number, rule in enumerate(settings.teams.rules):
        if not rule.applies_on(day):
            continue
        row = selector(rule.subject, "team", rule.team, f"teams.rules[{number}]")
        if rule.book_to:
            row |= {"charged_cluster": rule.book_to.cluster, "charged_namespace": rule.book_to.namespace}
        yield row, rule.conditions()
    for model in (model for model in settings.models if model.applies_on(day)):
        yield from ((selector("request", "model", model.name), one.conditions()) for one in model.requests)
        if model.pods:
            yield selector("pod", "model", model.name, f"models[{model.name}].pods"), model.pods.conditions()
        if model.engine_metrics:
            yield selector("series", "engine", model.name), [("label", *one) for one in model.engine_metrics.items()]
    for external in (model for model in settings.external_models if model.applies_on(day)):
        yield from ((selector("request", "model", external.name), one.conditions()) for one in external.requests)
    for pool in _pools(workspace, day):
        yield selector("pod", "pool", pool.name, f"policy.shared[{pool.name}].pods"), pool.pods.conditions()
    for rate in level_rates_on(settings.rate_card, day):
        yield selector("pod", "rate", rate.name), PodSelector(labels=rate.labels).conditions()
    for bill in settings.bills:
        for cover in bill.covers:
            for rows in [one.conditions() for one in cover.rows] or [[]]:
                yield selector("bill", "cover", cover.name), [("bill", None, [bill.name]), *rows]
        for one in bill.separate:
            yield selector("bill", "separate", bill.name), [("bill", None, [bill.name]), *one.conditions()]


def _self_hosted(model: Model, models: list[Model]) -> dict[str, Any]:
    host = next((one for one in models if one.name == model.served_by), model)
    weights = model.weights_on(host)
    return {
        "model": model.name,
        "hosting": "self_hosted",
        "host_model": model.served_by or model.name,
        "input_weight": weights.input,
        "cached_weight": weights.cached,
        "output_weight": weights.output,
        "weights": weights.basis,
        "wants_measured_weight": weights.measured,
        "set_unit": host.unit,
        "has_callers": any(one.requests for one in models if host.name in (one.name, one.served_by)),
        "target_ttft_ms": model.target.ttft_ms,
        "target_tpot_ms": model.target.tpot_ms,
        "price_per_1m_weighted": model.price_per_1m_weighted_tokens,
        "is_charged": model.charge == "callers",
    }


def _external(workspace: Workspace, model: ExternalModel, day: date) -> dict[str, Any]:
    prices = model.prices_per_1m.model_dump() if model.prices_per_1m else {}
    return {
        "model": model.name,
        "hosting": "external",
        "vendor": model.vendor,
        "currency": model.currency,
        "exchange_rate": workspace.price_book.known_rate(model.currency, day),
        **{f"vendor_{kind}_price": price for kind, price in prices.items()},
    }
