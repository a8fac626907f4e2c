"""Lists the series of inference engines that are stored. engine_metric.sql says what each of them means."""

import re

from finops.sources.prometheus.samples import HOUR_MS

ENGINES = "(vllm|sglang|trtllm|llamacpp)[:_]"
"""Some scrapers and collectors turn the colon of a name into an underscore."""
PROMPT_TOKENS = f"{ENGINES}prompt_tokens_total"
_NAMES = (
    "(prompt_tokens|generation_tokens|tokens_predicted|request_success|num_requests)_total",
    "(prompt_tokens_cached|prompt_cached_tokens|cached_tokens|(gpu_)?prefix_cache_hits)_total",
    "request_((prefill|decode)_time_seconds|generation_tokens|prefill_kv_computed_tokens)_sum",
    "(prompt|tokens_predicted|gpu_execution|forward_execution)_seconds_total",
    "num_requests_(running|waiting)|num_(running|queue)_reqs|requests_(processing|deferred)",
    "(kv|gpu)_cache_usage_perc|token_usage|kv_cache_utilization",
)
COUNTERS_AND_GAUGES = f"{ENGINES}({'|'.join(_NAMES)})"
BUCKETS = f"{ENGINES}(time_to_first_token|inter_token_latency|time_per_output_token)_seconds_bucket"
"""They are four fifths of an engine's series, and only their values at the ends of each hour are needed."""

_TIME = re.compile(rb"\[\s*(\d{1,10}(?:\.\d+)?)\s*,")


def ends_of(samples: bytes) -> bytes:
    """Returns only the first and the last pair if they lie in one hour, which spares parsing the others."""
    first, last = _TIME.match(samples, samples.find(b"[", 1)), _TIME.match(samples, samples.rfind(b"["))
    if not (first and last):
        return samples
    start, end = (round(float(pair[1]) * 1000) for pair in (first, last))
    if not start < end <= (start // HOUR_MS + 1) * HOUR_MS:
        return samples
    return samples[: samples.find(b"]") + 1] + b"," + samples[last.start() :]
