"""Declares the `clusters` and `gateways` of finops.yaml, which say where the inputs come from."""

import re
from datetime import date
from typing import Annotated, Any, Literal, get_args
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field

from finops.config.fields import (
    Dated,
    KeyedError,
    Number,
    OneOrMany,
    PositiveNumber,
    Section,
    SourceName,
    Text,
    as_list,
    check,
    matching,
    nearest,
    repeated,
)
from finops.config.slurm import Slurm
from finops.config.steps import Step, as_steps, by_date, value_on


def _base_url(url: str) -> str:
    try:
        parts = urlsplit(url)
        is_valid = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid or not url.isprintable() or " " in url:
        raise ValueError("must be an address such as http://host:9003")
    if parts.username or parts.password or parts.query or parts.fragment:
        raise ValueError("must hold no password or query. Use api_key_env, headers_env or params")
    return url.rstrip("/")


BaseUrl = Annotated[str, AfterValidator(_base_url)]
_IDENTIFIER = r"(?a)[A-Za-z_]\w*"
# The value is never repeated: someone may have pasted the key itself.
_VARIABLE_CURE = "must be the name of an environment variable, such as LITELLM_KEY, not the secret itself"
Variable = Annotated[str, matching(_IDENTIFIER, _VARIABLE_CURE)]
HeaderName = Annotated[str, matching(r"(?a)[\w-]+", "a header's name has only letters, digits, '-' and '_'")]
_LABEL_CURE = "'{text}' is not a Prometheus label name. Use letters, digits and '_'"
MetricLabel = Annotated[str, matching(_IDENTIFIER, _LABEL_CURE)]
Paths = OneOrMany[Text]


class Source(Section):
    """A source is a server, or files that were saved from one."""

    url: BaseUrl | None = None
    files: Paths = []
    api_key_env: Variable | None = None
    headers: dict[HeaderName, str] = {}
    headers_env: dict[HeaderName, Variable] = {}
    params: dict[str, str] = {}
    ca_file: Text | None = None
    timeout_seconds: PositiveNumber = 180
    retries: int = Field(default=3, ge=0, le=10)

    @property
    def place(self) -> str:
        return self.url or f"the files {', '.join(self.files)}"

    @check
    def _one_place(self) -> None:
        places = [key for key in ("url", "files", "database_url_env") if hasattr(self, key)]
        if sum(bool(getattr(self, key)) for key in places) != 1:
            raise ValueError(f"give exactly one of {', '.join(places)}")


class OpenCost(Source):
    flavour: Literal["opencost", "kubecost"] = "opencost"


class Prometheus(Source):
    flavour: Literal["prometheus", "victoriametrics", "thanos", "mimir"] = "prometheus"
    tenant: Text | None = None
    selector: dict[MetricLabel, str] = {}
    node_label: MetricLabel = "node"
    exporter_pods: Text = ".*dcgm.*"

    @check
    def _valid_pattern(self) -> None:
        try:
            re.compile(self.exporter_pods)
        except re.error as error:
            raise KeyedError("exporter_pods", f"must be a regular expression, such as .*dcgm.* ({error})") from None
        if self.tenant and self.flavour not in ("thanos", "mimir"):
            raise KeyedError("tenant", "needs `flavour: thanos` or `mimir`. VictoriaMetrics takes it in the url")


PodSource = Literal["opencost", "prometheus"]


def _from_the_start(value: Any) -> Any:
    if isinstance(value, str) and value not in get_args(PodSource):
        raise ValueError(f"'{value}' is no source of pods. {nearest(value, get_args(PodSource))}")
    return as_steps(value)


class Cluster(Dated):
    name: SourceName
    opencost: OpenCost | None = None
    prometheus: Prometheus | None = None
    slurm: Slurm | None = None
    holdings: Annotated[list[Step[PodSource]], BeforeValidator(_from_the_start), AfterValidator(by_date)] = []
    ignore_nodes: OneOrMany[str] = []

    def pod_source(self, day: date) -> PodSource | None:
        """Returns the source that says what pods held. A cluster with only Slurm's jobs has none."""
        default: PodSource | None = "opencost" if self.opencost else None if self.slurm else "prometheus"
        return value_on(self.holdings, day) or default

    @check
    def _has_holdings(self) -> None:
        if not (self.opencost or self.prometheus or self.slurm):
            raise ValueError("has no source. Add `prometheus`, `opencost` or `slurm`")
        for step in self.holdings:
            if getattr(self, step.value) is None:
                raise KeyedError("holdings", f"names {step.value}, which this cluster lacks. Add `{step.value}`")


class FieldMapping(Section):
    """A log keeps each field under a column, a key or a dotted path. Of several, the first that is set counts."""

    request_id: Paths = []
    started_at: Paths = []
    operation: Paths = []
    status: Paths = []
    cache_hit: Paths = []
    team_id: Paths = []
    team_alias: Paths = []
    key_alias: Paths = []
    user: Paths = []
    tags: Paths = []
    model: Paths = []
    model_id: Paths = []
    api_base: Paths = []
    input_tokens: Paths = []
    cached_tokens: Paths = []
    output_tokens: Paths = []
    reasoning_tokens: Paths = []
    spend: Paths = []
    ended_at: Paths = []
    duration_ms: Paths = []
    audio_seconds: Paths = []
    images: Paths = []


class FieldDefaults(Section):
    """These values apply where a log lacks the field."""

    team_alias: Text | None = None
    model: Text | None = None


def _words(value: Any) -> Any:
    """YAML reads `CUT, ABORTED` without brackets as one text. That may be meant, so its words are added to it."""
    if isinstance(value, str) and "," in value:
        return [value, *filter(str.strip, value.split(","))]
    return as_list(value)


Words = Annotated[list[Text], BeforeValidator(_words)]


class Statuses(Section):
    """These lists say what a log's own words or codes mean. Their case does not matter."""

    success: Words = []
    failure: Words = []
    rejected: Words = []

    @property
    def endings(self) -> dict[str, str]:
        return {word.lower(): ending for ending, words in self for word in words}

    @check
    def _one_meaning(self) -> None:
        if twice := repeated(word.lower() for _, words in self for word in words):
            raise ValueError(f"'{twice}' is listed twice. Give each status one meaning")


class Gateway(Source, Dated):
    name: SourceName
    format: Literal["litellm", "kong", "envoy", "portkey", "otel", "custom"] = "litellm"
    database_url_env: Variable | None = None
    fields: FieldMapping = FieldMapping()
    defaults: FieldDefaults = FieldDefaults()
    statuses: Statuses = Statuses()
    max_malformed_share: Annotated[Number, Field(le=1)] = 0.01

    @check
    def _fits_format(self) -> None:
        if self.format != "litellm" and not self.files:
            raise KeyedError("format", f"{self.format} logs are read from files. Give `files`")
        if self.format == "custom" and not (self.fields.started_at and self.fields.input_tokens):
            raise KeyedError("format", "a custom log needs at least fields.started_at and fields.input_tokens")
        if self.format == "litellm" and self.fields != FieldMapping():
            raise KeyedError("fields", "LiteLLM's fields are fixed. Use `format: custom` for another layout")
