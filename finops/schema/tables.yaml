# A column has one type and one meaning everywhere. A table's `notes` replace a description where it is narrower.
# COST_COLUMNS stands for the `columns` of charges.yaml that a table does not list. New columns come last.
# A table's `formerly` gives a column's value in months that were closed before it existed; by default that is null.
#
# Only admins see a table, in the portal and in PostgreSQL alike, unless it says otherwise:
# - `owner` has the team whose viewers see a row. They need that team on the row's day, or on all days of its month.
#   `owned_on` gives the day in place of the key's first column. With several of either, they need each.
#   Both are SQL that DuckDB and PostgreSQL read alike. `seen_by` words the rule, where it is not the usual one.
# - `audience: everyone` shows every viewer all rows.
# - `excerpt` is what the portal's own queries may read of an admins' table when they answer a viewer.
columns:
  day: [date, The UTC day.]
  month: [date, The first day of the UTC month.]
  cluster: [text, The cluster's name in finops.yaml.]
  node: [text, "The node, storage pool or service in the price book. A service is in the cluster __none__."]
  node_class: [text, The node's class in the price book.]
  site: [text, "The node's site in the price book, or the provider of a rented one."]
  gpu_model: [text, The GPU model of the node's class.]
  resource: [text, "gpu, cpu, ram or storage; or service/ and a service's name."]
  unit: [text, "What the hours are: GPU-Hours (physical cards), Core-Hours or GiB-Hours. A service has its own unit, such as TiB-Days."]
  namespace: [text, "The Kubernetes namespace, or __none__ for cost that has none."]
  workload: [text, "The pod's controller, else the pod."]
  team: [text, "The team, or a pseudo-team: __idle__, __unowned__, __unobserved__, __recovery__ or __waived__."]
  cost_centre: [text, "From teams.directory as of the day, else the team's name."]
  model: [text, "The model's name in finops.yaml, or __unmapped__."]
  pool: [text, The shared pool that the row belongs to or spreads.]
  hosting: [text, "self_hosted, external or unknown."]
  kind: [text, The kind of row.]
  currency: [text, The ISO 4217 code of every amount in the row.]
  is_estimated: [flag, Whether the row rests on an estimate.]
  capacity_hours: [quantity, "Capacity × 24, or × the hours for which a rented node was there. For a service, the day's quantity in its unit."]
  quantity: [quantity, "How many of the unit. Null on moves, but for the charge for a reservation."]
  hours: [quantity, "Hours held: used + unused + unmeasured."]
  used_hours: [quantity, Held hours that were busy.]
  unused_hours: [quantity, Held hours that were measured and not busy.]
  unmeasured_hours: [quantity, Held hours without readings. They are neither used nor unused.]
  gpu_hours: [quantity, Physical card-hours held.]
  energy_kwh: [quantity, "What the GPUs drew, by DCGM, without host or cooling. Null if not measured."]
  co2_kg: [quantity, energy_kwh × the site's PUE × its grid intensity. Null without grid_co2_g_per_kwh.]
  unit_price: [price, The price of one unit.]
  cost: [money, The cost.]
  depreciation_cost: [money, "The part of cost that is depreciation, that of shared assets included."]
  energy_cost: [money, "The part of cost that is energy, cooling included."]
  opex_cost: [money, The part of cost that is the class's opex.]
  site_opex_cost: [money, The part of cost that is the site's shared opex.]
  capital_cost: [money, "The part of cost that is the cost of capital, behind which stands no invoice."]
  rental_cost: [money, The part of cost that is rent. A rented node has no other.]
  is_rented: [flag, "Whether the node is rented by the hour, so that its cost is cash."]
  total_cost: [money, The sum of the other amounts.]
  requests: [count, "Counted requests: successful, and neither cache hits nor health checks."]
  input_tokens: [count, "Input tokens, cached ones included."]
  cached_tokens: [count, The part of input_tokens that came from a prefix cache.]
  output_tokens: [count, "Output tokens, reasoning included."]
  unpriced_requests: [count, The part of requests whose cost is unknown.]
  unpriced_tokens: [count, The part of input and output tokens whose cost is unknown.]
  serving_cost: [money, "Everything that the model's pods held; for an external model, its spend. Null if unknown."]
  unsold_cost: [money, The part of serving_cost that stays with the owners. Negative if a set price recovers more.]
  unlogged_cost: [money, "The part of serving_cost from days whose tokens are not all known. Figures per token leave those days out."]
  renamed_cost: [money, The part of cost that was booked under the team's earlier names.]
  cost_per_1m_tokens: [price, Total cost ÷ (input + output tokens) × 1M.]
  loaded_cost_per_1m_tokens: [price, The same with the model's part of idle and shared cost. Compare this with an API.]
  cost_per_request: [price, Total cost ÷ requests.]
  input_price_per_1m: [price, What callers pay for 1M uncached input tokens on the last day run.]
  cached_price_per_1m: [price, What callers pay for 1M cached input tokens on the last day run.]
  output_price_per_1m: [price, What callers pay for 1M output tokens on the last day run.]
  tokens_per_gpu_hour: [ratio, (Input + output tokens) ÷ gpu_hours.]
  tokens_per_kwh: [ratio, (Input + output tokens) ÷ energy_kwh. Too high if DCGM has gaps.]
  hour: [time, The start of the hour.]
  hour_of_week: [count, "From 0, the first hour of Monday in the time zone of waste.office_hours, to 167."]
  replicas: [quantity, "The mean number of pods or jobs that ran an engine. Null without an engine's series."]
  replicas_worth: [ratio, "The hour's load, in replicas at their shown capacity. Null if either is unknown, and where prefill and decode are separate."]
  replicas_needed: [count, "That, rounded up and at least 1. No more than ran if they kept up, and no fewer if they did not."]
  mean_running: [ratio, "The mean number of requests that ran, over all replicas."]
  mean_waiting: [ratio, "The mean number of requests that waited, over all replicas."]
  kv_cache_use: [ratio, "The mean share of the KV cache that was in use, from 0 to 1."]
  ttft_p95_ms: [ratio, "The 95th percentile of the time to the first token, interpolated within its bucket. Null under 20 requests."]
  tpot_p95_ms: [ratio, The same of the time between output tokens.]
  meets_target: [flag, "Whether 95 % were within the model's target. Null without a target, or if the histograms cannot tell."]
  counted_by: [text, "What counted the tokens: gateway, engine, or in a month `engine and gateway`. Null if nothing did."]
  uncounted_cost: [money, "The part of cost whose tokens are unknown. Leave it out of a cost per token."]
  seconds: [quantity, How long they lasted in all. Null if the log does not say.]
  weights: [text, "Where the weight of an output token comes from: assumed, set or measured. Null for a vendor's model and for other units."]
  cost_per_unit: [price, "Total cost ÷ quantity, for a unit other than tokens."]
  price_basis: [text, "measured; upper_bound if some tokens may be uncounted; or estimate, for a vendor's model."]
  output_weight: [ratio, "What an output token is charged as, in uncached input tokens."]
  cached_weight: [ratio, "What a cached token is charged as, in uncached input tokens."]
  measured_output_weight: [ratio, "An estimate of what an output token costs the engines, in uncached input tokens. Null if they do not show it."]
  weight_method: [text, "What that estimate rests on: gpu_time, pod_cost or request_times."]
  cache_saving: [money, "cached_tokens × (the input price − the cached price), so by the same weights."]
  target_ttft_ms: [ratio, The model's target for the time to the first token.]
  target_tpot_ms: [ratio, The model's target for the time between output tokens.]
  cost_per_1m_at_capacity: [price, "The cost of 1M tokens if each replica always served its shown capacity, at the mix of capacity_hour."]
  capacity_basis: [text, "measured if a busier hour missed the target or had a queue; else upper_bound."]
  capacity_hour: [time, The hour that showed the capacity.]
  capacity_tokens: [count, "Shown capacity: the most tokens that a replica served in an hour that met the target, or without one had no queue."]
  missed_tokens: [count, "The fewest tokens of a replica's busier hour that did not. Its true capacity lies between the two."]
  capacity_tokens_per_gpu_hour: [ratio, capacity_tokens for one GPU.]
  capacity_cached_share: [ratio, The share of that hour's tokens that were cached input.]
  capacity_output_share: [ratio, The share of that hour's tokens that were output.]
  engine_activity: [ratio, "Used ÷ measured GPU-hours, from 0 to 1."]
  tensor_activity: [ratio, "Mean tensor-core activity, from 0 to 1. Null if not exported."]
  dram_activity: [ratio, "Mean memory-interface activity, from 0 to 1. Null if not exported."]
  mean_memory_gib: [ratio, Mean GPU memory held per device. Null if not exported.]
  peak_memory_gib: [ratio, The most GPU memory held on one device. Null if not exported.]
  dimension: [text, The name of a dimension in finops.yaml that has a label.]
  value: [text, "The label's value, or __none__."]
  queue: [text, "Kueue's ClusterQueue, or the queue of Volcano or KAI."]
  scheduler: [text, "kueue, volcano or kai."]
  pending_gpu_hours: [quantity, "The cards of work that the queue had not admitted, over time. Only Kueue shows them."]
  pending_job_hours: [quantity, "The number of jobs that the queue had not admitted, over time, with GPUs or without."]
  state: [text, "used, unused or unmeasured if held; down, stranded or free if not; or unobserved."]
  unknown_gpu_hours: [quantity, "The part of free hours in which a source could not show health or waiting. They may have been down or stranded."]
  unknown_cost: [money, The cost of unknown_gpu_hours.]
  is_health_known: [flag, "Whether the source showed which nodes were down in all these hours. Null unless the state is stranded or free."]
  is_waiting_known: [flag, "Whether the source showed what waited in all these hours. Null unless the state is free."]
  run: [text, "The job's id or the pod's name, then @ and its start if that is known."]
  job: [text, "The job's id or the pod's name. Null for the sum of a queue's work that has no pods yet."]
  waited_seconds: [count, "How long the run waited for its start. It is on each of the run's days. Null if unknown."]
  unused_gpu_hours: [quantity, The part of gpu_hours that was measured and not busy.]
  unmeasured_gpu_hours: [quantity, The part of gpu_hours that had no readings.]
  core_hours: [quantity, Core-hours held.]
  gpus: [quantity, The cards of one job.]
  jobs: [count, "Jobs, tasks of an array or pods."]
  waiting_gpu_hours: [quantity, Cards × the hours for which they were waited for on that day.]
  last_seen: [date, The last day of the month on which it was seen.]
  freed_gpu_hours_per_week: [quantity, "Once it has stopped: seven times its mean gpu_hours a day while it lasted. Else null."]
  cohort: [text, The queue's cohort.]
  nominal_gpu_hours: [quantity, The queue's nominal quota over time.]
  used_gpu_hours: [quantity, "Quota admitted to workloads over time, busy or not."]
  borrowed_gpu_hours: [quantity, "Use above the nominal quota, found per instant."]
  borrowed_cost: [money, borrowed_gpu_hours × unit_price. It is already in the teams' direct cost.]
  gateway: [text, The gateway's name in finops.yaml.]
  outcome: [text, "counted (which is charged), copy, cache_hit, failed, health_check, not_a_model_call, another_day or malformed."]
  spend: [money, "The spend that the gateway logged, not converted: usually US dollars."]
  rule: [text, "What gave the row its team: a team rule, a label or the gateway; for a spread, how it was divided."]
  model_id: [text, The deployment's id in the gateway.]
  logged_model: [text, The deployment's model in the gateway.]
  pod: [text, The pod.]
  device: [text, "The card's UUID, and the MIG instance if there is one."]
  started_at: [time, When it began.]
  ended_at: [time, When it ended.]
  minutes: [ratio, How long it lasted.]
  budget: [money, "budget_per_month from teams.directory, or null."]
  budget_used: [ratio, cost ÷ budget.]
  threshold: [count, "The highest of 50, 80 and 95 % that the month or the year has reached of its budget; else 0."]
  forecast: [money, "cost, plus each day after the last one run at the recent mean of weekdays or of weekend days."]
  forecast_low: [money, The low end of the forecast's range.]
  forecast_high: [money, The high end of the forecast's range.]
  scope: [text, team or model.]
  expected_cost: [money, The median of recent days of the same kind (weekday or weekend).]
  excess_cost: [money, cost − expected_cost.]
  score: [ratio, The excess in robust standard deviations.]
  causes: [text, "The workloads, models or calling teams that rose most, with their rise."]
  rank: [count, "The place by cost within the month, from 1."]
  advice: [text, "What to do, and why."]
  source: [text, "The kind and name, as opencost/mad1."]
  name: [text, "The name of the cluster, gateway or bill."]
  status: [text, The status.]
  hours_seen: [count, "Hours of the day with data, rounded down but at least 1 if there is any. A gateway's log counts for every finished hour, as a quiet one leaves no trace."]
  share_seen: [ratio, The share of the day with data.]
  records: [count, "Container-hours, samples, requests or a bill's rows stored."]
  days_run: [count, Days of the month that are in the tables.]
  hours_run: [count, "24 for each of those days, but for today only the hours that were over."]
  days_expected: [count, Days of the month from `start` on.]
  code: [text, What was found. docs/reference/findings.md lists each code with its cure.]
  subject: [text, "The cluster, node, gateway, model or team concerned."]
  severity: [text, "info, warning or error."]
  message: [text, What happened.]
  amount: [money, "The money that it touches, or null if that is unknown. Amounts overlap, so do not sum them."]
  description: [text, "An adjustment's description, a correction's cause, or a bill's name with its service, model or class."]
  original_day: [date, The day of a closed month that a correction is for.]
  cause: [text, "What has changed for that month: late data, price book, adjustments, restatement, settings or new version of finops. It may list several."]
  cost_month: [date, The month in which the cost arose. It is earlier than month for a correction.]
  for_month: [date, "The earlier month that an adjustment is for, if its row names one. Else null."]
  part: [text, "depreciation, energy, opex (site opex included), capital, external, rented, bills or other."]
  origin: [text, "The site; for external cost the vendor, for rent the class, and for bills their name. Null on an adjustment that names none."]
  depreciation_from: [date, The day on which the purchase began to be written off.]
  days: [count, The days run on which it was in service.]
  capex: [money, What it cost to buy.]
  residual_value: [money, What it is worth once written off.]
  opening_value: [money, Its book value on the morning of the first of those days.]
  charge: [money, Its depreciation on those days.]
  other_change: [money, "What else moved its value between them: an upgrade, days not run or out of service, or depreciation that no node could take."]
  closing_value: [money, opening_value − charge + other_change.]
  actual_cost: [money, "hours × the node's own price. It differs from cost only under a rate card."]
  unused_cost: [money, "The part of cost that pays for serving capacity that was held and not busy. Null in months closed by 0.3.0 or earlier."]
  unmeasured_cost: [money, "The part of cost that pays for serving capacity without readings, which may have been unused too."]
  reserved_class: [text, "On the rows of a reservation, its class."]
  class: [text, The class in the price book.]
  charged: [money, What teams were charged for its held hours and reservations.]
  difference: [money, charged − cost. Negative if the class is under-recovered.]
  idle_spread: [money, "Its idle cost that policy spread onto teams. It is not in charged, and is recovered all the same."]
  break_even_gpu_rate: [price, "The rate at which gpu_hours would have recovered cost, beside the other resources' charges and idle_spread."]
  has_rate: [flag, Whether the rate card had a rate for the class on any day run.]
  ancestor: [text, "The team itself, or a department above it."]
  depth: [count, "0 for the team itself, 1 for its parent, and so on."]
  tags: [tags, "Each dimension's name, with its value, __none__ or __other__."]
  is_department: [flag, "Whether other teams were below it. Its figures include theirs, so leave it out of sums."]
  month_status: [text, "The month against budget: over, at_risk (the forecast is over), within or no_budget."]
  year_status: [text, The same for the fiscal year against year_budget.]
  year_start: [date, The first day of the fiscal year.]
  year_budget: [money, "budget_per_year from teams.directory. Without one, it and the four after it are null."]
  year_cost: [money, "total_cost of the fiscal year's days that have been run, up to this month."]
  year_budget_used: [ratio, year_cost ÷ year_budget.]
  year_forecast: [money, "year_cost, plus the rest of the fiscal year at the same means as forecast."]
  year_days_run: [count, The days that year_cost covers. Days before `start` are not in it.]
  bill: [text, The bill's name in finops.yaml.]
  provider: [text, Who provided the service.]
  issuer: [text, Who issued the invoice.]
  service: [text, The provider's name for the service.]
  sub_account: [text, "The id of the account, subscription, project or workspace."]
  sub_account_name: [text, Its name.]
  category: [text, "Usage, Purchase, Tax, Credit or Adjustment. Null if the file has none."]
  line_item: [text, "From a cost API, the model or the vendor's line."]
  treatment: [text, "charged, covered (it only trues an estimate up), held (it may count twice) or excluded (tax under exclude_tax)."]
  cover: [text, "The models or classes of the cover that takes the row."]
  billed_cost: [money, What the invoice asks.]
  effective_cost: [money, "The same, with prepayments spread over the use that they cover."]
  original_currency: [text, The currency of the bill.]
  exchange_rate: [price, One unit of original_currency on the day.]
  original_billed_cost: [money, billed_cost in original_currency.]
  original_effective_cost: [money, effective_cost in original_currency.]
  unbooked_cost: [money, The part of billed_cost on days that have not been run or that the bill is not read for.]
  prepaid_cost: [money, "Billed less effective cost: paid for other months, or if negative, paid in others. 0 under `cost` billed."]
  excluded_tax: [money, The tax that exclude_tax leaves out.]
  held_cost: [money, "Rows that are out of the ledger, as they may repeat an estimate or another bill."]
  target: [text, The external model or the rented class.]
  vendor: [text, The model's vendor or the class's provider.]
  waiting_cost: [money, "Covered use on days that the bill has only in part, whose estimate stands meanwhile."]
  estimated_cost: [money, "What was charged as tokens or rented nodes, and is covered by this bill."]

tables:
  team_cost:
    description: >-
      What each team is charged. A day adds up to the price book's cost plus external spend, bills, adjustments
      and corrections. Rates and spreads are monthly, so one day of a team can be negative; the month is what counts.
    key: [day, team]
    owner: team
    columns: [cost_centre, COST_COLUMNS, total_cost, currency, reservation_cost, bill_cost, waived_cost, service_cost]
  rollup_cost:
    description: >-
      team_cost of each team with all that was below it on that day. A team's cost is in the row of each department
      above it too, so do not sum the rows.
    key: [day, team]
    owner: team
    columns: [cost_centre, COST_COLUMNS, total_cost, currency, reservation_cost, bill_cost, waived_cost, service_cost]
    notes: {team: The team or department.}
  team_tree:
    description: Each team with itself and every department above it. Join it to any table on day and team.
    key: [day, team, ancestor]
    owner: [team, ancestor]
    seen_by: Admins, and viewers that have both `team` and `ancestor` on that day, so none sees a department above its own.
    columns: [depth]
  tagged_cost:
    description: >-
      Each team's full cost by the dimensions, which can be crossed. It adds up to team_cost.total_cost for every day and
      team. A dimension that is added later fills closed months too.
    key: [day, team, kind, cluster, namespace, workload, node_class, model, tags, outcome]
    owner: team
    columns: [cost, currency, unused_cost, unmeasured_cost, outcome]
    notes:
      outcome: "How the run ended, as in job_cost. Null on cost that is no run's."
      unused_cost: "The part of pods' own cost that was held and not busy; else 0. That of a model stays with its pods."
      unmeasured_cost: "The part of pods' own cost that was held without readings, and may have been unused too."
      kind: "The kind of charge, as in the ledger."
      cluster: "The cluster, or __none__."
      workload: The pod's controller, else the pod. Null on all but pods' own cost and its refund.
      node_class: The class that was held, idle or reserved. Null on tokens, spreads and adjustments.
      model: The model that was called, or that the pods serve.
      cost: The amount. Credits are negative.
  recovery:
    description: What each class with a rate or a reservation cost, beside what teams were charged for it.
    key: [month, class]
    columns: [cost, charged, difference, idle_spread, gpu_hours, break_even_gpu_rate, has_rate, currency]
    notes:
      cost: "All that its nodes cost on the days run, idle and unobserved capacity included."
      gpu_hours: "The card-hours that were charged, held or reserved."
  namespace_cost:
    description: team_cost by namespace. Token charges without book_to, spreads and idle capacity are under __none__.
    key: [day, cluster, namespace, team]
    owner: team
    columns: [COST_COLUMNS, total_cost, currency, reservation_cost, bill_cost, waived_cost, service_cost]
    notes: {cluster: "The namespace's cluster, or __none__ where there is no namespace."}
  workload_cost:
    description: >-
      What pods held and used. It includes the pods that serve models, so adding token_cost to it counts those twice.
    key: [day, cluster, node, namespace, workload, team, resource, unit_price]
    owner: team
    columns: [unit, hours, used_hours, unused_hours, unmeasured_hours, energy_kwh, co2_kg, unit_price, cost, currency,
      is_estimated, actual_cost]
    formerly: {actual_cost: cost}
    notes: {unit_price: "The rate card's rate, else the node's price.", cost: hours × unit_price., is_estimated: "True on time-sliced GPUs, where use and energy are the node's shares, and for a job whose division over nodes of different prices is not known."}
  idle_cost:
    description: >-
      Capacity that did no work, under every idle policy alike. reserved_unused is a part of the team's own cost, not an
      addition to it.
    key: [day, cluster, node, resource, kind, team, namespace]
    owner: team
    columns: [unit, hours, cost, currency, is_estimated]
    notes:
      kind: unallocated (nobody held it; team __idle__) or reserved_unused (held and not busy).
      hours: Idle hours.
      cost: hours × the node's unit price; for reserved_unused, the rate card's rate if there is one.
  node_price:
    description: What each node costs, from the price book.
    key: [day, cluster, node, resource]
    excerpt: from ({rows})
    seen_by: Admins. The portal shows a viewer the prices of the nodes that it used.
    columns: [node_class, site, gpu_model, unit, capacity_hours, unit_price, cost, depreciation_cost, energy_cost,
      opex_cost, site_opex_cost, currency, capital_cost, rental_cost, is_rented]
    formerly: {capital_cost: "0", rental_cost: "0", is_rented: "false"}
    notes: {cost: "capacity_hours × unit_price, and the sum of the six parts."}
  token_cost:
    description: Counted requests and what their callers pay.
    key: [day, model, team]
    owner: team
    columns: [hosting, requests, input_tokens, cached_tokens, output_tokens, unpriced_requests, unpriced_tokens, cost,
      currency, is_estimated, unused_cost, unmeasured_cost, unit, quantity, weights]
    formerly: {unit: "'tokens'"}
    notes:
      unit: &unit "What the model's cost is divided by: tokens, audio_seconds, images, duration (of calls, in seconds) or requests."
      quantity: &quantity How many of the unit. Null for tokens.
      cost: What the team pays. Null if unknown; 0 under `charge` owners.
      is_estimated: True for external spend, broken streams, unknown statuses, and tokens that no gateway logged.
  model_cost:
    description: What each model costs per token and request. While a month is open it covers the days run so far.
    key: [month, model]
    columns: [hosting, serving_cost, unsold_cost, unlogged_cost, requests, input_tokens, cached_tokens, output_tokens,
      cost_per_1m_tokens, loaded_cost_per_1m_tokens, cost_per_request, input_price_per_1m, cached_price_per_1m,
      output_price_per_1m, currency, gpu_hours, energy_kwh, co2_kg, tokens_per_gpu_hour, tokens_per_kwh,
      unused_cost, unmeasured_cost, unit, quantity, cost_per_unit, counted_by, price_basis, weights, output_weight,
      cached_weight, measured_output_weight, weight_method, cache_saving, target_ttft_ms, target_tpot_ms,
      cost_per_1m_at_capacity, capacity_basis, capacity_hour, capacity_tokens, missed_tokens,
      capacity_tokens_per_gpu_hour, capacity_cached_share, capacity_output_share]
    formerly: {unit: "'tokens'"}
    notes:
      unit: *unit
      quantity: *quantity
      requests: "Counted requests, or without a gateway those that the engines finished. Null if unknown, as are the tokens."
      input_price_per_1m: "What callers pay for 1M uncached input tokens on the last day run; without callers, what they cost. `weights` says what that rests on."
      cost_per_1m_tokens: "serving_cost ÷ (input + output tokens) × 1M, also where callers pay a set price."
      unused_cost: The part of serving_cost that was held and not busy.
      unmeasured_cost: "The part of serving_cost that was held without readings, which may have been unused too."
  model_load:
    description: >-
      What each model's pods held and served in each hour, adapters included. The counts are the engines', else the
      gateways'. What neither shows is null. Months closed by 0.12.0 or earlier have no rows.
    key: [day, hour, model]
    columns: [replicas, gpu_hours, cost, requests, input_tokens, cached_tokens, output_tokens, mean_running, mean_waiting,
      kv_cache_use, ttft_p95_ms, tpot_p95_ms, meets_target, counted_by, uncounted_cost, hour_of_week, replicas_worth,
      replicas_needed, currency]
    notes:
      cost: "The day's serving cost, divided over its hours as the cost of the GPUs is."
      requests: "The requests that the engines finished, or that the gateways counted."
  timed_out_calls:
    description: Calls that timed out before any token was logged. The engine may have worked on them, and nobody is charged.
    key: [day, model, team]
    owner: team
    columns: [requests, seconds]
    notes: {requests: "The calls. One that was retried may stand for several attempts, so this is a lower bound."}
  team_unit_cost:
    description: What tokens cost each team, over all models. Unpriced tokens and requests stay out of the two ratios.
    key: [month, team]
    owner: team
    columns: [requests, input_tokens, cached_tokens, output_tokens, unpriced_tokens, cost, cost_per_1m_tokens,
      cost_per_request, currency]
    notes: {cost: Self-hosted and external token cost.}
  dimension_cost:
    description: Pods' direct cost and hours by label. Each dimension covers all pods, so filter on one before summing. tagged_cost has the full cost.
    key: [day, dimension, value, team, resource]
    owner: team
    columns: [unit, hours, cost, currency]
  gpu_activity:
    description: >-
      Signs of life on each workload's GPUs. With low activity, a model that waits for traffic holds memory and an
      abandoned pod holds none. Memory, tensor and DRAM figures are null on time-sliced nodes.
    key: [day, cluster, node, namespace, workload, team]
    owner: team
    columns: [model, gpu_hours, engine_activity, tensor_activity, dram_activity, mean_memory_gib, peak_memory_gib]
    notes: {model: "The model that the workload serves, if any."}
  team_energy:
    description: The GPU energy of each team's own pods. A model's energy stays with the team that serves it.
    key: [day, team]
    owner: team
    columns: [gpu_hours, energy_kwh, co2_kg]
  quota_usage:
    description: >-
      The GPU quota, use and borrowing of Kueue's, Volcano's and KAI's queues in card-hours. It informs, and moves no
      money. A queue that has others below it includes them.
    key: [day, cluster, queue, scheduler]
    columns: [cohort, nominal_gpu_hours, used_gpu_hours, borrowed_gpu_hours, unit_price, borrowed_cost, currency,
      scheduler, pending_gpu_hours, pending_job_hours]
    formerly: {scheduler: "'kueue'"}
    notes:
      unit_price: The mean price of a GPU-hour in the cluster that day.
      nominal_gpu_hours: The queue's nominal or deserved quota over time. Null without a limit.
  gpu_time:
    description: Every GPU-hour in one state. Its sums equal those of node_price for GPUs, and it moves no money.
    key: [day, cluster, node_class, state]
    columns: [gpu_hours, cost, currency, unknown_gpu_hours, unknown_cost, is_health_known, is_waiting_known]
    notes:
      gpu_hours: Physical card-hours.
      cost: "At the nodes' own prices, whatever the rate card says."
  job_cost:
    description: >-
      Each run on each of its days. A run is a Slurm allocation, or a pod that holds GPUs or belongs to a Job. Its cost
      is a part of workload_cost. Months closed by 0.11.0 or earlier have no rows.
    key: [day, cluster, namespace, workload, run, team]
    owner: team
    columns: [outcome, started_at, ended_at, waited_seconds, gpu_hours, unused_gpu_hours, core_hours, cost, currency,
      unmeasured_gpu_hours, waived_cost, node_class, gpus]
    notes:
      outcome: "running, completed, failed, out_of_memory, timed_out, cancelled, preempted, node_failed or unknown."
      started_at: "When the run began, or where no source says so, when the month first shows it."
      ended_at: When the run ended. Null while it runs.
      cost: "What its GPUs, cores and RAM were charged that day, before any refund. Volumes are not in it."
      waived_cost: "The refund (negative) under policy.waive, or 0."
      node_class: The class of which it held most.
      gpus: The mean number of cards that it held while it ran that day.
  queue_wait:
    description: The work that could have run on GPUs and did not, by the size of its jobs.
    key: [day, cluster, namespace, team, gpus]
    owner: team
    columns: [jobs, waiting_gpu_hours]
    notes:
      gpus: The cards of one job. Null for a queue's work that has no pods yet.
      jobs: "Those that waited that day, so one can count on several days. Null where gpus is."
  waiting_work:
    description: The work for GPUs that was still waiting when a day ended, or that stopped waiting without a start.
    key: [day, cluster, namespace, workload, job, team, node_class, status, started_at]
    owner: team
    columns: [ended_at, gpus, jobs]
    notes:
      node_class: The largest class that would do. Null if none would.
      status: waiting or gave_up.
      started_at: When it began to wait.
      ended_at: "When it stopped waiting, or the end of the day."
  budget_status:
    description: Each team's and department's month and fiscal year against its budgets, with forecasts to their ends.
    key: [month, team]
    owner: team
    columns: [budget, cost, budget_used, threshold, status, forecast, forecast_low, forecast_high, currency,
      is_department, month_status, year_status, year_start, year_budget, year_cost, year_budget_used, year_forecast,
      year_days_run, renamed_cost]
    formerly: {renamed_cost: "0", is_department: "false", month_status: status, year_status: "'no_budget'"}
    notes:
      cost: total_cost of the days run so far, with that of the teams below it.
      status: The worse of month_status and year_status.
  anomalies:
    description: Days on which a team's pods, tokens and bills, or a model, cost far more than on recent days of the same kind.
    key: [day, scope, name]
    # The causes of a model's anomaly name its callers, and a model may have the name of a team.
    owner: case when scope = 'team' then name end
    seen_by: Admins, and viewers that have the team on that day. A model's rows are for admins.
    columns: [cost, expected_cost, excess_cost, score, causes, currency]
    notes: {name: The team or the model., cost: "The day's cost, without offsets and spreads."}
  idle_episodes:
    description: >-
      Unbroken periods in which a pod held a device that was nearly idle (by default under 10 % for 15 minutes). They are
      cut at the ends of months, and not found on time-sliced nodes.
    key: [started_at, cluster, device, namespace, pod, team]
    owner: team
    owned_on: [day, "cast((ended_at - interval '1 microsecond') at time zone 'UTC' as date)"]
    seen_by: Admins, and viewers that have the team both when the episode begins and when it ends.
    columns: [ended_at, minutes, day, node, workload, model, gpu_hours, cost, currency]
    notes: {day: The day on which it began., model: "The model that the pod serves, if any.", cost: What the held device cost.}
  waste:
    description: >-
      Capacity that could be freed, valued at its cost. Owned hardware frees capacity, not cash. One workload's kinds
      overlap, so do not sum them.
    key: [month, team, cluster, namespace, workload, kind]
    owner: team
    columns: [rank, gpu_hours, cost, currency, advice, last_seen, freed_gpu_hours_per_week]
    notes:
      advice: "What to do, and why. Null once it has stopped."
      kind: idle_gpus, model_without_traffic, model_off_hours, model_replicas, model_shared_card, mig_slice, fewer_cards, cpu_request or ram_request.
      gpu_hours: The card-hours that it would have freed.
      cost: The cost of what it would have freed.
  corrections:
    description: >-
      Differences found in closed months, booked once in the earliest open one. They are in team_cost.correction_cost.
    key: [month, original_day, team, cluster, namespace]
    owner: team
    columns: [cause, amount, currency]
    notes:
      month: The month that books it.
      cluster: The namespace's cluster, or __none__.
      amount: What the team pays on top. Negative for a refund.
  correction_details:
    description: >-
      What each row of corrections is for; its rows here add up to it. One that was booked by release 0.6.0 or earlier has
      none, nor has a later one for the same day, team and namespace. So take totals from corrections.
    key: [month, original_day, team, cluster, namespace, kind, model, pool, node_class, description, resource, unit]
    owner: team
    columns: [quantity, requests, amount, currency]
    notes:
      month: The month that books it.
      cluster: The namespace's cluster, or __none__.
      kind: "The kind of charge that is corrected, as in the ledger."
      model: The model that was called, or that the pods serve.
      node_class: "The class that was held, idle or reserved."
      description: "An adjustment's description, or a bill's name with its service, model or class."
      resource: "gpu, cpu, ram, storage or service/<name>. Null on all other rows."
      unit: GPU-Hours, Core-Hours, GiB-Hours, 1000000 Tokens, Audio-Seconds, Images, Call-Seconds, Requests, or a service's own.
      quantity: How many more of the unit there are now. 0 if only the price has changed.
      requests: How many more requests those tokens came in. Null if that is not known.
      amount: "The whole difference, by quantity and by price. Negative for a refund."
  recovered_cost:
    description: What each month's charges pay for. A month adds up to its team_cost; the journal credits it.
    key: [month, cost_month, kind, part, origin, for_month]
    columns: [cost, currency, for_month]
    notes: {month: The month that books it., kind: "modelled, true_up (a bill less the estimate that it covers), adjustment or correction."}
  depreciation_schedule:
    description: >-
      The book value of each node and shared asset; a later purchase has its own row. A closed month keeps its rows, so a mended capex shows as a step between one month's
      closing value and the next one's opening value.
    key: [month, cluster, node, depreciation_from]
    columns: [node_class, site, days, capex, residual_value, opening_value, charge, other_change, closing_value, currency]
    notes:
      cluster: "The node's cluster, or __none__ for a shared asset."
      node: "The node, storage pool, service or shared asset."
      node_class: "The node's class, or __none__ for a shared asset."
  deployments:
    description: The gateways' deployments that each model's requests went to.
    key: [day, gateway, model, model_id, logged_model]
    columns: [requests]
  gateway_requests:
    description: Every record of the day's logs, in exactly one outcome. Only counted ones are charged.
    key: [day, gateway, outcome]
    columns: [requests, input_tokens, output_tokens, spend]
    notes: {requests: "Records. A line with several calls or spans has one for each."}
  bill_lines:
    description: >-
      The rows of outside bills on the days run, summed. Costs are in the workspace's currency unless they are named
      original. A closed month keeps the rows of its close.
    key: [day, bill, provider, issuer, service, sub_account, sub_account_name, category, line_item, treatment, cover, team,
      rule, original_currency]
    owner: team
    columns: [records, billed_cost, effective_cost, cost, currency, original_billed_cost, original_effective_cost,
      exchange_rate]
    notes:
      team: Who is charged. Null on rows that are covered, held or excluded.
      rule: "What gave the row its team: a team rule or a tag."
      records: The vendor's rows that it sums.
      cost: "What the team is charged: effective_cost, or billed_cost under `cost` billed. 0 on other rows."
      currency: The workspace's currency.
  bill_totals:
    description: From each bill's billed total to what is charged for it. The other amounts add up to billed_cost.
    key: [month, bill]
    columns: [billed_cost, unbooked_cost, prepaid_cost, excluded_tax, waiting_cost, estimated_cost, bill_cost, currency,
      held_cost]
    formerly: {held_cost: "0"}
    notes:
      billed_cost: All that the vendor has billed for the month.
      bill_cost: Its part of team_cost.bill_cost.
  unbilled_estimates:
    description: >-
      What was charged for external models and rented nodes, and is in no bill of the month. The next month's bills may
      pay for its last days. It has only days for which a bill is read.
    key: [day, part, target, team, cluster, namespace]
    columns: [vendor, cost, currency]
    notes:
      part: external or rented.
      team: The caller. Null for rent.
  ledger:
    description: Every charge and credit. team_cost, namespace_cost and focus are sums of it.
    key: [day, kind, team, cluster, namespace, node, workload, resource, model, pool, is_estimated, description,
      original_day, reserved_class, bill, unit_price]
    owner: team
    columns: [rule, quantity, unit, unit_price, cost, currency, reserved_class, bill]
    notes:
      kind: The same values as focus.x_RowKind.
      cluster: The cluster, or __none__.
      resource: "gpu, cpu, ram, storage or service/<name>; for tokens input_tokens, cached_tokens, output_tokens, tokens or requests; for other calls audio_seconds, images or duration."
      unit: GPU-Hours, Core-Hours, GiB-Hours, 1000000 Tokens, Audio-Seconds, Images, Call-Seconds, Requests, or a service's own, such as TiB-Days.
      model: The model that was called, or that the pods serve.
      cost: The amount. Credits are negative.
  coverage:
    description: How much of each day each source saw.
    key: [day, source]
    # A cluster, a gateway or a bill may bear a team's name.
    excerpt: select day, kind, kind as source, status, share_seen from ({rows})
    seen_by: Admins. The portal shows a viewer what each kind of source saw, without the sources' names.
    columns: [kind, name, status, hours_seen, share_seen, records]
    notes: {kind: "opencost, kube_state_metrics, slurm, prometheus (the GPU exporter), gateway, bill or meter.", status: "complete, partial or missing."}
  periods:
    description: How complete each month is.
    key: [month]
    audience: everyone
    columns: [status, days_run, days_expected, hours_run]
    formerly: {hours_run: 24 * days_run}
    notes: {status: open or closed. The figures of an open month can still change.}
  findings:
    description: Every gap and repair, with the money that it touches.
    key: [day, code, subject]
    # The messages and the amounts are about all teams.
    excerpt: select day, code, subject, '' as message from ({rows}) where starts_with(code, 'dimension_')
    seen_by: Admins. The portal tells a viewer only that a dimension is incomplete.
    columns: [severity, message, amount, currency]
