"""Refuses a log with too many unreadable records, and says where they are, why, and what mends that."""

from collections.abc import Collection, Mapping
from typing import Any

from finops.common.errors import SourceError, listing
from finops.config.sources import Gateway
from finops.sources.gateways.formats import Details, field_paths

Summaries = Mapping[str, dict[str, Any]]
"""These are rows of `log_file_summary`, each under the name by which messages call its file."""

_TOKENS = "a token count is not a number from 0 to 10^12"
_FIELD_FAULTS = {
    "no_start": ("started_at", "the start time is missing"),
    "started_at": ("started_at", "the start time is neither a time like 2026-03-02T13:00:00Z nor Unix time"),
    "input_tokens": ("input_tokens", _TOKENS),
    "cached_tokens": ("cached_tokens", _TOKENS),
    "output_tokens": ("output_tokens", _TOKENS),
    "spend": ("spend", "the spend is not a number from 0 to 10^9"),
}
"""Each `fault` of `log_request.sql` that is about one field has that field's setting and a description."""


def malformed_places(summaries: Summaries) -> str:
    lines = {name: ", ".join(map(str, one["malformed_lines"])) for name, one in summaries.items() if one["malformed"]}
    return listing([f"{name} line {numbers}" for name, numbers in lines.items()], most=3) if lines else ""


def refuse_unreadable(place: str, gateway: Gateway, details: Details, summaries: Summaries) -> None:
    files = summaries.values()
    malformed, unreadable, records = (sum(one[key] for one in files) for key in ("malformed", "unreadable", "records"))
    if unreadable > gateway.max_malformed_share * records:
        message = f"{place}: {malformed} of {records} records cannot be read: {malformed_places(summaries)}. "
        message += _explain_faults(gateway, details, {fault for one in files for fault in one["faults"]})
        if any(one["has_readable_call"] for one in files):
            message += " To leave these records out, raise max_malformed_share."
        raise SourceError(message)


def _explain_faults(gateway: Gateway, details: Details, faults: Collection[str]) -> str:
    """Names the log's fields, and never quotes their values, which may be prompts."""
    sentences = []
    if "not_a_record" in faults:
        expected = "an OTLP export in JSON, with `resourceSpans`" if gateway.format == "otel" else "a JSON record"
        sentences.append(
            f"A line is not {expected}, or a CSV row has more cells than its header. "
            "Check the gateway's `format` and `files`, or save the log again."
        )
    paths = field_paths(gateway, details)
    for fault, (field, problem) in _FIELD_FAULTS.items():
        if fault in faults:
            names = " or ".join(f"`{path}`" for path in paths[field] or [field])
            settings = "`format`" if gateway.format == "litellm" else f"`format` and `fields.{field}`"
            sentences.append(f"In the field {names}, {problem}. Mend the log, or check the gateway's {settings}.")
    return " ".join(sentences)
