unmapped_model:
  severity: error
  meaning: Requests match no model, so their cost is unknown. The amount is the gateway's own spend.
  cure: Add the model under `models` or `external_models`, or widen its `requests`.
external_spend_missing:
  severity: error
  meaning: The gateway logged no spend for an external model.
  cure: Price the model in the gateway, or set `prices_per_1m` on it.
gateway_logs_missing:
  severity: warning
  meaning: A gateway has no log for the day, or none that reaches back to it.
  cure: Deliver the log and run the day again. If the gateway was not in use, set its `from` or `until`.
malformed_lines:
  severity: warning
  meaning: Log records could not be read, or have an impossible date, and were left out. The amount is their readable spend.
  cure: Fix the named lines and run the day again.
requests_misfiled:
  severity: warning
  meaning: A day's file holds requests of a day that is two or more away, and not stored or stored with other `fields`. They are not charged from this file. The amount is their spend.
  cure: Run their day, and then this one again. If their day has no log, move them to a file that is named for it.
copies_uncertain:
  severity: warning
  meaning: Records were taken for copies without proof, or differ from the record that was kept. The amount is their spend.
  cure: Log a unique id for each request and map it as `request_id`. For spans, export every span of a trace.
request_ids_reused:
  severity: warning
  meaning: Records have one id and one start, and differ in their input tokens or team. Each is counted. The amount is their spend.
  cure: Read the log as the gateway wrote it. Such ids cannot show whether two files overlap.
status_unknown:
  severity: warning
  meaning: Records have a status that is no known word or HTTP code. Those with tokens or spend are charged, as an estimate. The amount is their spend.
  cure: Declare the status under the gateway's `statuses`, and run the day again.
spend_not_charged:
  severity: warning
  meaning: Failures, health checks or reads of stored results have spend, which a vendor may have billed. Nobody is charged. For broken streams without spend, the amount is an estimate.
  cure: Let the vendor's bill cover the model, or book what it billed in `adjustments.csv`. To charge broken streams, set `prices_per_1m`.
field_never_found:
  severity: warning
  meaning: A field that the gateway's `fields` maps is set in no request of the day.
  cure: Fix its path under `fields`, and run the day with `--replace-inputs`.
usage_missing:
  severity: warning
  meaning: Successful requests carry no token counts, or only zeros. Their likely part of a self-hosted model's cost is held aside.
  cure: Turn on usage logging in the gateway, or fix its `fields`.
cached_tokens_unreported:
  severity: info
  meaning: No request to a model has a count of cached tokens, so callers whose prompts were cached pay too much.
  cure: Start vLLM with `--enable-prompt-tokens-details`. In Envoy, log `CachedInputToken` as `gen_ai.usage.cached_input_tokens`.
unowned_requests:
  severity: info
  meaning: Requests have no team, so `__unowned__` pays for them.
  cure: Give their keys a team in the gateway.
gateway_quiet:
  severity: info
  meaning: A log covers the day and holds no counted request.
  cure: If there was traffic, check that the gateway logs it.
unlisted_team:
  severity: warning
  meaning: Under `only_listed`, a team is not in the directory. The amount is its $pods' cost.
  cure: Add it to `teams.directory` or `teams.aliases`.
