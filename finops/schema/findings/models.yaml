model_without_pods:
  severity: error
  meaning: A self-hosted model has tokens, and no $pod served it this month.
  cure: Fix the model's `pods` selector.
serving_cost_unlogged:
  severity: warning
  meaning: A model's $pods ran on a day for which a gateway that may carry it has no log. That cost is held aside on `__unobserved__`.
  cure: Deliver the log. If the gateway was not in use, set its `from` or `until`.
model_without_tokens:
  severity: warning
  meaning: A model held $pods, and has no tokens this month or nothing counted them. Its cost stays with its owners.
  cure: Fix the model's `requests`, or scale it down. Without a gateway, have Prometheus scrape its engine with the labels `namespace` and `pod`.
tokens_look_lost:
  severity: warning
  meaning: A model had requests, or GPUs that were at least 10 % busy, on a day for which the logs have no token of it. That day's serving cost is held aside on `__unobserved__`.
  cure: Check that the gateway still logs the model under the same id and with its usage, and that nobody calls it directly. If its owners do, set `engine_metrics` or `charge`.
engine_metrics_unmatched:
  severity: warning
  meaning: A model ran and its `engine_metrics` match no engine's counter, so a bypass cannot be seen.
  cure: Set `engine_metrics` to the name that the engine serves, and check that Prometheus scrapes it.
engine_counted_less:
  severity: warning
  meaning: The gateways logged over a tenth more tokens than the engines counted. Callers are charged as logged.
  cure: Check that every replica is scraped and matches any `engine_metrics`, and that no request is in two gateways' logs.
engine_counted_more:
  severity: warning
  meaning: The engines counted more tokens than the gateways logged. The logged callers pay for all of them.
  cure: Look for calls that time out or go round the gateway. Set `engine_metrics` to charge the surplus to `__unowned__`.
engine_tokens_unknown:
  severity: warning
  meaning: A replica ran while its token counters were missing, or stood still though it worked. That time is in no figure that the engines give.
  cure: Check that Prometheus scrapes every replica and keeps its series. Restart an engine whose counters are frozen.
gpus_without_counters:
  severity: info
  meaning: A model without a gateway holds GPUs in $pods that show no token counters. Their cost is in its price, which is then an upper bound.
  cure: None if they are workers of an engine that spans several. Otherwise scrape them, or narrow the model's `pods`.
target_not_judged:
  severity: info
  meaning: A model has a `target`, and no hour of the day can be judged against it.
  cure: Keep the engine's histograms of the time to the first token and between tokens, and set no target below their lowest bucket. llama.cpp has none, so remove its target.
weight_not_measured:
  severity: warning
  meaning: A model has `weights` measured, and its engines show no weight this month. Its callers pay by the assumed one, and the tables say so.
  cure: Keep the engine's series of prefill time, decode time and running requests. SGLang needs SGLANG_ENABLE_METRICS_DEVICE_TIMER=1.
quantity_missing:
  severity: warning
  meaning: Calls lack the quantity that the model's `unit` names. They are taken to be of the mean size, and that cost is held aside on `__unobserved__`.
  cure: Have the gateway log the quantity, or choose another `unit`.
prompts_counted_twice:
  severity: info
  meaning: The engines counted prompts more than once, as they do with separate prefill and decode, or for a request with several answers (`n`). The repeats are charged to nobody.
  cure: None in those two cases. Otherwise look for a caller that sends prompts round the gateway.
token_price_capped:
  severity: warning
  meaning: A model had so few tokens that its price does not fit the tables. The amount is held aside on `__unobserved__`.
  cure: None, if more requests follow this month. Otherwise set `price_per_1m_weighted_tokens`.
gateway_bypassed:
  severity: warning
  meaning: The engine counted more tokens than the gateways. The surplus is charged to `__unowned__`.
  cure: Route all callers through a gateway.
