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
  meaning: A model held $pods, and has no tokens this month or no gateway was in use. Its cost stays with its owners.
  cure: Fix the model's `requests`, or scale it down.
tokens_look_lost:
  severity: warning
  meaning: A model had requests, or GPUs that were at least 10 % busy, on a day for which the logs have no token of it. That day's serving cost is held aside on `__unobserved__`.
  cure: Check that the gateway still logs the model under the same id and with its usage, and that nobody calls it directly. If its owners do, set `engine_metrics` or `charge`.
engine_metrics_unmatched:
  severity: warning
  meaning: A model ran and its `engine_metrics` match no vLLM counter, so a bypass cannot be seen.
  cure: Set `engine_metrics` to the name that vLLM serves, and check that Prometheus scrapes it.
engine_counted_less:
  severity: warning
  meaning: The gateways logged over a tenth more tokens than the engines counted. Callers are charged as logged.
  cure: Check that `engine_metrics` match every replica, and that no request is in two gateways' logs.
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
