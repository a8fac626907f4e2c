"""Synthetic series of inference engines, under the names and with the buckets that each engine has."""

from datetime import timedelta
from itertools import accumulate

from tests.support.estate import DAY, moment

M = 1_000_000
TTFT = (0.1, 0.25, 0.5, 0.75, 1, 2.5, 5, "+Inf")
TPOT = (0.01, 0.025, 0.05, 0.075, 0.1, 0.15, "+Inf")
NAMES = {
    "vllm": {
        "input": "vllm:prompt_tokens_total",
        "cached": "vllm:prompt_tokens_cached_total",
        "output": "vllm:generation_tokens_total",
        "requests": "vllm:request_success_total",
        "prefill": "vllm:request_prefill_time_seconds_sum",
        "decode": "vllm:request_decode_time_seconds_sum",
        "running": "vllm:num_requests_running",
        "waiting": "vllm:num_requests_waiting",
        "kv": "vllm:kv_cache_usage_perc",
        "ttft": "vllm:time_to_first_token_seconds_bucket",
        "tpot": "vllm:inter_token_latency_seconds_bucket",
    },
    "sglang": {
        "input": "sglang:prompt_tokens_total",
        "cached": "sglang:cached_tokens_total",
        "output": "sglang:generation_tokens_total",
        "requests": "sglang:num_requests_total",
        "gpu": "sglang:forward_execution_seconds_total",
        "running": "sglang:num_running_reqs",
        "waiting": "sglang:num_queue_reqs",
        "kv": "sglang:token_usage",
        "ttft": "sglang:time_to_first_token_seconds_bucket",
        "tpot": "sglang:inter_token_latency_seconds_bucket",
    },
    "trtllm": {
        "input": "trtllm_prompt_tokens_total",
        "cached": "trtllm_prompt_cached_tokens_total",
        "output": "trtllm_generation_tokens_total",
        "requests": "trtllm_request_success_total",
        "running": "trtllm_num_requests_running",
        "waiting": "trtllm_num_requests_waiting",
        "kv": "trtllm_kv_cache_utilization",
        "ttft": "trtllm_time_to_first_token_seconds_bucket",
        "tpot": "trtllm_time_per_output_token_seconds_bucket",
    },
    "llamacpp": {
        "input": "llamacpp:prompt_tokens_total",
        "cached": "llamacpp:prompt_tokens_cached_total",
        "output": "llamacpp:tokens_predicted_total",
        "prefill": "llamacpp:prompt_seconds_total",
        "decode": "llamacpp:tokens_predicted_seconds_total",
        "running": "llamacpp:requests_processing",
        "waiting": "llamacpp:requests_deferred",
    },
}
STEP = 300


def hourly(amounts):
    return list(amounts) if isinstance(amounts, list | tuple) else [amounts] * 24


class Engine:
    """Each amount is that of every hour, or a list with one for each. `hours` are those in which it is scraped."""

    def __init__(self, estate, pod="serving", kind="vllm", day=DAY, hours=(0, 24), **labels):
        self.estate, self.names, self.day, self.hours = estate, NAMES[kind], day, hours
        own = {"namespace": "serving", "pod": pod, "model_name": None if kind == "llamacpp" else "org/llm"}
        self.labels = {key: value for key, value in (own | labels).items() if value is not None}

    def series(self, name, value, **labels):
        first, last = self.hours
        timing = {"hours": (first, last + 1 / 3600), "step": STEP, "day": self.day}
        self.estate.metric(self.names[name], self.labels | labels, lambda at: value(at / 3600 + first), **timing)

    def counter(self, name, amounts, start=7 * M, restart=None, **labels):
        """It stands at `start` at midnight, and falls to zero just after the hour `restart`."""
        rises = [*hourly(amounts), 0]
        sums = [0, *accumulate(rises)]

        def total(hour):
            return sums[int(hour)] + round(rises[int(hour)] * (hour % 1))

        def reading(hour):
            return total(hour) - total(restart) if restart is not None and hour > restart else start + total(hour)

        self.series(name, reading, **labels)
        return self

    def counts(self, start=7 * M, restart=None, **counters):
        for name, amounts in counters.items():
            self.counter(name, amounts, start, restart)
        return self

    def gauges(self, **gauges):
        for name, amounts in gauges.items():
            self.series(name, lambda hour, amounts=amounts: hourly(amounts)[min(int(hour), 23)])
        return self

    def latency(self, name, seconds, **counting):
        """`seconds` maps each latency to how many observations have it."""
        for edge in TTFT if name == "ttft" else TPOT:
            below = [sum(count for at, count in hour.items() if at <= float(edge)) for hour in hourly(seconds)]
            self.counter(name, below, le=str(edge), **counting)
        return self


def replica(estate, pod="serving", gpus=1, **where):
    estate.pod(pod, namespace="serving", gpus=gpus, team="platform", **where)


def host(estate, *pods, **settings):
    """The model `llm` without a gateway. Each of its pods holds one GPU, at 24 a day."""
    estate.settings["models"] = [{"name": "llm", "pods": {"namespace": "serving"}} | settings]
    for pod in pods or ["serving"]:
        replica(estate, pod)


def worked_day(estate, day=DAY, pod="serving"):
    """1M tokens an hour for 20 hours and 4M for 2, within 1000 and 75 ms, and then 6M for 2, outside."""
    tokens = [M] * 20 + [4 * M] * 2 + [6 * M] * 2
    engine = Engine(estate, pod, day=day)
    engine.counts(input=[one * 3 // 4 for one in tokens], output=[one // 4 for one in tokens], cached=0)
    engine.counts(requests=[one // 1000 for one in tokens]).gauges(running=3, waiting=[0] * 22 + [9] * 2, kv=0.25)
    engine.latency("ttft", [{0.4: 1000}] * 22 + [{0.4: 900, 2: 100}] * 2)
    return engine.latency("tpot", {0.04: 100_000})


def call(estate, team="search", kind="atranscription", lasted=1.0, usage=None, day=DAY, **fields):
    ended = {"endTime": (moment(12, day) + timedelta(seconds=lasted)).isoformat()} if lasted else {}
    metadata = {"user_api_key_team_alias": team, "usage_object": usage} | fields.pop("metadata", {})
    estate.request(day=day, team=team, **{"tokens": (0, 0), "call_type": kind, "metadata": metadata, **ended, **fields})


def time_out(estate, code="408", **fields):
    failure = {"status": "failure", "metadata": {"error_information": {"error_code": code}}}
    call(estate, kind="acompletion", **failure, **fields)
