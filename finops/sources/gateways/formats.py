"""Says where each gateway keeps the fields that we read."""

from dataclasses import dataclass

from finops.config.sources import Gateway
from finops.config.workspace import Workspace
from finops.engine.database import Engine

_USAGE = "gen_ai.usage."
_MAPPINGS: dict[str, dict[str, list[str]]] = {
    # These are the columns of a CSV export, which `litellm_field.sql` reads.
    "litellm": {
        "request_id": ["request_id", "id"],
        "started_at": ["startTime"],
        "ended_at": ["endTime"],
        "operation": ["call_type"],
        "status": ["status"],
        "cache_hit": ["cache_hit"],
        "team_id": ["team_id"],
        "team_alias": ["metadata"],
        "user": ["user"],
        "tags": ["request_tags"],
        "model": ["model"],
        "model_id": ["model_id"],
        "api_base": ["api_base"],
        "input_tokens": ["prompt_tokens"],
        "output_tokens": ["completion_tokens"],
        "spend": ["spend", "response_cost"],
    },
    # `call` is one entry of Kong's `ai` object.
    "kong": {
        "request_id": ["call_id"],
        "call": ["call"],
        "started_at": ["started_at"],
        "duration_ms": ["call.meta.llm_latency", "latencies.request"],
        "status": ["response.status"],
        "cache_hit": ["call.cache.cache_status"],
        "team_id": ["consumer.id"],
        "team_alias": ["consumer.username", "consumer.custom_id"],
        "tags": ["consumer.tags"],
        "model": ["call.meta.request_model", "call.meta.response_model"],
        "model_id": ["call.meta.plugin_id"],
        "input_tokens": ["call.usage.prompt_tokens", "call.usage.prompt_token", "call.usage.input_tokens"],
        "cached_tokens": ["call.usage.prompt_tokens_details.cached_tokens"],
        "output_tokens": ["call.usage.completion_tokens", "call.usage.completion_token", "call.usage.output_tokens"],
        "spend": ["call.usage.cost"],
    },
    "envoy": {
        "request_id": ["x-request-id"],
        "started_at": ["start_time"],
        "duration_ms": ["duration"],
        "status": ["response_code"],
        "model": ["gen_ai.request.model"],
        "model_id": ["gen_ai.provider.name"],
        "api_base": ["upstream_host"],
        "input_tokens": [_USAGE + "input_tokens"],
        "cached_tokens": [_USAGE + "cached_input_tokens", _USAGE + "cache_read.input_tokens"],
        "output_tokens": [_USAGE + "output_tokens"],
        "reasoning_tokens": [_USAGE + "reasoning_tokens"],
    },
    "portkey": {
        "request_id": ["id"],
        "started_at": ["created_at"],
        "duration_ms": ["response_time"],
        "status": ["is_success"],
        "error_code": ["response_status_code"],
        "cache_hit": ["cache_status"],
        "team_alias": ["metadata.team"],
        "user": ["metadata._user"],
        "model": ["ai_model"],
        "api_base": ["request_url"],
        "input_tokens": ["req_units"],
        "output_tokens": ["res_units"],
        "spend": ["cost"],
    },
    # `otel_call.sql` puts a span's attributes and its resource's into one flat object.
    "otel": {
        "request_id": ["span.id"],
        "started_at": ["startTimeUnixNano"],
        "ended_at": ["endTimeUnixNano"],
        "status": ["span.status"],
        "operation": ["litellm.call_type", "gen_ai.operation.name", "openinference.span.kind"],
        "error_code": ["http.response.status_code", "error.code", "error.type"],
        "result_id": ["gen_ai.response.id"],
        "trace": ["span.trace"],
        "parent_id": ["span.parent"],
        "reporter": ["span.reporter"],
        "team_id": ["metadata.user_api_key_team_id", "litellm.team.id"],
        "team_alias": ["metadata.user_api_key_team_alias", "litellm.team.alias"],
        "key_alias": ["metadata.user_api_key_alias", "litellm.metadata.user_api_key_alias"],
        "user": ["metadata.user_api_key_user_id", "litellm.metadata.user_api_key_user_id"],
        "model": ["gen_ai.request.model", "gen_ai.response.model", "llm.model_name", "embedding.model_name"],
        "api_base": ["server.address"],
        "input_tokens": [_USAGE + "input_tokens", _USAGE + "prompt_tokens", "llm.token_count.prompt"],
        "cached_tokens": [_USAGE + "cache_read.input_tokens", "llm.token_count.prompt_details.cache_read"],
        "output_tokens": [_USAGE + "output_tokens", _USAGE + "completion_tokens", "llm.token_count.completion"],
        "reasoning_tokens": [_USAGE + "reasoning.output_tokens"],
        "spend": ["gen_ai.cost.total_cost", "litellm.cost.total"],
    },
    "custom": {},
}
_FIXED_FIELDS = ("call", "error_code", "result_id", "trace", "parent_id", "reporter")
_OPTIONAL_FIELDS = ("key_alias", "user")
_SIGNS_OF_A_CALL = {
    "kong": ("call",),
    "envoy": ("model", "input_tokens"),
    "otel": ("operation", "input_tokens", "output_tokens", "spend"),
}
"""These logs hold other traffic too. A record that has none of these fields is no model call."""


@dataclass(frozen=True)
class Details:
    """Some fields of a request are stored only if a dimension asks for them."""

    fields: list[str]
    tag_prefixes: list[str]
    """The longest comes first, so that a masked tag still begins with each prefix that it began with."""

    @classmethod
    def of(cls, workspace: Workspace) -> "Details":
        dimensions = workspace.settings.dimensions
        return cls(
            [one.gateway_field for one in dimensions if one.gateway_field],
            sorted((one.gateway_tag for one in dimensions if one.gateway_tag), key=len, reverse=True),
        )

    def reads(self, field: str) -> bool:
        return field in self.fields or field not in _OPTIONAL_FIELDS

    def mapped_fields(self, gateway: Gateway) -> dict[str, list[str]]:
        """Returns those of the gateway's `fields` that are given and read."""
        return {field: paths for field, paths in gateway.fields.model_dump().items() if paths and self.reads(field)}


def field_paths(gateway: Gateway, details: Details) -> dict[str, list[str]]:
    known, given = _MAPPINGS[gateway.format], gateway.fields.model_dump()
    return {
        field: (given.get(field) or known.get(field, [])) if details.reads(field) else []
        for field in [*given, *_FIXED_FIELDS]
    }


def _pointers(paths: list[str]) -> list[str]:
    """A dotted name may be one flat key or a way through nested objects."""
    escaped = ["/" + path.replace("~", "~0").replace("/", "~1") for path in paths]
    return list(dict.fromkeys(pointer for path in escaped for pointer in (path, path.replace(".", "/"))))


def prepare_format(engine: Engine, gateway: Gateway, details: Details) -> None:
    """Defines `log_request` over the relation `log_record`."""
    statuses = gateway.statuses.endings
    engine.set_variables(
        spend_divisor=100 if gateway.format == "portkey" else 1,
        # Another kind of log, or another field, can give the same request another id.
        id_source=repr((gateway.format, bool(gateway.files), gateway.fields.request_id)),
        statuses={"key": list(statuses), "value": list(statuses.values())},
        detail_fields=details.fields,
        tag_prefixes=details.tag_prefixes,
    )
    if gateway.format == "litellm":
        views = {"litellm_row": "litellm_record", "log_field": "litellm_field"}
    else:
        _set_mapping(engine, gateway, details)
        calls = f"{gateway.format}_call" if gateway.format in ("kong", "otel") else "plain_call"
        views = {"log_call": calls, "log_field": "mapped_field"}
    for name, relation in views.items():
        engine.build(relation)
        engine.provide_view(name, f"from {relation}")
    engine.build("log_request")


def _set_mapping(engine: Engine, gateway: Gateway, details: Details) -> None:
    """`mapped_field.sql` extracts all JSON pointers at once, and finds a field's values by their positions."""
    by_field = {field: _pointers(paths) for field, paths in field_paths(gateway, details).items()}
    pointers = [pointer for own in by_field.values() for pointer in own]
    positions = {field: [pointers.index(pointer) + 1 for pointer in own] or [0] for field, own in by_field.items()}
    engine.set_variables(
        pointers=pointers,
        positions=positions,
        default_team_alias=gateway.defaults.team_alias or "",
        default_model=gateway.defaults.model or "",
        signs_of_a_call=[at for sign in _SIGNS_OF_A_CALL.get(gateway.format, ()) for at in positions[sign]] or [0],
    )
