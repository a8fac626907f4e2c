# The kinds of charge in the ledger. The tables' columns, FOCUS, statements and the journal all follow this file.
# Words such as $pods and $you are filled in by vocabulary.py.

# The amount columns of team_cost and namespace_cost, in order. In a month that was closed without one, it is 0.
#   title: in `finops report`.  group: in the summary of a run.  occasional: left out of both while it is all 0.
columns:
  direct_cost:
    {title: Direct, group: Own $pods, description: "What its pods held, used or not. For __idle__ and __unobserved__, their capacity; for __recovery__, the cost of held hours less their rate."}
  self_hosted_token_cost:
    {title: Own models, group: Tokens, description: Its tokens of self-hosted models.}
  serving_offset:
    {title: Offset, group: Own $pods, description: "The credit (negative) for pods that serve a model; for __unobserved__, the serving cost of days whose callers are unknown."}
  external_token_cost:
    {title: APIs, group: Tokens, description: Its requests to external models. An estimate.}
  shared_cost:
    {title: Shared, group: Spread, description: "Its share of shared pools, less the credit for its own pods in them."}
  idle_share_cost:
    {title: Idle, group: Spread, description: "Its share of idle capacity; for __idle__, the credit."}
  adjustment_cost:
    {title: Adjusted, group: Adjusted, occasional: true, description: Its part of the amounts in adjustments.csv.}
  correction_cost:
    title: Corrected
    group: Corrected
    occasional: true
    description: "Corrections to closed months, on the first day of the month that books them."
  reservation_cost:
    title: Reserved
    group: Reserved
    occasional: true
    description: "Cards that it reserved and nobody held; for __idle__ the credit, and for __recovery__ the difference."
  bill_cost:
    title: Bills
    group: Bills
    occasional: true
    description: "Its rows of outside bills, and its part of what bills have above or below the estimates that they cover."
  waived_cost:
    title: Waived
    group: Waived
    occasional: true
    description: "The credit (negative) for its runs that policy.waive refunds; for __waived__, their cost."
  service_cost:
    {title: Services, group: Services, occasional: true, description: What it has of the services that meters count.}

# The keys of journal.accounts in finops.yaml. A team is debited on the account of each kind of charge.
debit_accounts:
  charge: {label: GPU cluster cost, default: gpu-chargeback}
  bill: {label: Outside bills, default: gpu-outside-bills}
  variance: {label: Cost less rates charged, default: gpu-rate-variance}

# What the charges pay for: the `part` in recovered_cost. Each is credited on the account of its name.
parts:
  depreciation: {label: Depreciation, default: recovery-depreciation}
  energy: {label: Energy, default: recovery-energy}
  opex: {label: Opex, default: recovery-opex}
  capital: {label: Cost of capital, default: recovery-capital}
  external: {label: External APIs, default: recovery-external-apis}
  rented: {label: Rented nodes, default: recovery-rented-nodes}
  bills: {label: Outside bills, default: recovery-outside-bills}
  other: {label: Other costs, default: recovery-other}

# The parts of a statement, in order.
sections:
  pods: Capacity held
  reservations: Reserved and not held
  recovery: Cost less what the rate card charged
  tokens: Tokens
  services: Services
  bills: Outside bills
  waived: Runs that are not charged for
  credits: Passed on to others
  spread: Spread onto $you
  adjustments: Adjustments and corrections

# Every kind has:
#   cost_column, account, section: one each of the above.
#   label: its line on a statement. {} is the workload, class, model, pool, description or corrected month.
#   focus_description: its ChargeDescription, with {meter}, {capacity}, {model}, {pool}, {description}, {month}, {class}
#     or {hardware}, which is owned hardware, rented hardware or a metered service.
# Where they apply:
#   title: what the portal calls it, if not by its name.
#   capacity: held, idle or unobserved, if it is a share of a node.
#   hosting: self_hosted or external, if it is for calls to a model.
#   nets_with: the move that it is one side of. Each day, the two sides must add up to 0.
#   tags_follow: what divides it over the dimensions: its pods, requests or bills' rows, the runs or the serving or pool
#     pods that it credits, the calls that it trues up, or its team's base. Without it, it is under __none__.
#   is_one_time: it is "One-Time" in FOCUS, and no guide to forecasts and anomalies.
#   focus_class, focus_resource: its ChargeClass; its ResourceId, if it has no node, model or pool.
kinds:
  Allocated:
    {title: Capacity held,
     cost_column: direct_cost, account: charge, section: pods, capacity: held, tags_follow: pods,
     label: "{}", focus_description: "{capacity} of {hardware}"}
  Idle:
    {title: Unallocated capacity,
     cost_column: direct_cost, account: charge, section: pods, capacity: idle,
     label: "Unallocated capacity of {}", focus_description: "{capacity} of {hardware}"}
  Unobserved:
    {title: Unobserved capacity,
     cost_column: direct_cost, account: charge, section: pods, capacity: unobserved,
     label: "Unobserved capacity of {}", focus_description: "{capacity} of {hardware}"}
  Metered:
    {title: Services,
     cost_column: service_cost, account: charge, section: services, label: "{}", focus_description: "Metered use of {meter}"}
  SelfHostedTokens:
    {title: Tokens of own models,
     cost_column: self_hosted_token_cost, account: charge, section: tokens, hosting: self_hosted, nets_with: serving,
     tags_follow: requests, label: "{}", focus_description: "{meter} of {model}"}
  ExternalTokens:
    {title: Tokens of APIs,
     cost_column: external_token_cost, account: charge, section: tokens, hosting: external, tags_follow: requests,
     label: "{}", focus_description: "{meter} of {model}"}
  ServingOffset:
    {title: Serving paid by callers,
     cost_column: serving_offset, account: charge, section: credits, nets_with: serving, tags_follow: serving,
     label: "Serving {}, paid by its callers", focus_description: "Serving cost of {model} passed to its callers"}
  UnloggedServing:
    {title: Serving unknown callers,
     cost_column: serving_offset, account: charge, section: pods, nets_with: unlogged serving,
     label: "Serving {} to unknown callers", focus_description: "Serving cost of {model} whose callers are unknown"}
  UnloggedCredit:
    {title: Serving held aside,
     cost_column: serving_offset, account: charge, section: credits, nets_with: unlogged serving, tags_follow: serving,
     label: "Serving {}, held aside as its callers are unknown", focus_description: "Serving cost of {model} held aside"}
  SharedCharge:
    {title: Share of a pool,
     cost_column: shared_cost, account: charge, section: spread, nets_with: the pool, tags_follow: base,
     label: "Shared pool {}", focus_description: "Share of the pool {pool}"}
  SharedCredit:
    {title: Passed to a pool,
     cost_column: shared_cost, account: charge, section: credits, nets_with: the pool, tags_follow: pool,
     label: "$Pods in the shared pool {}", focus_description: "Cost passed to the pool {pool}"}
  IdleCharge:
    {title: Share of idle capacity,
     cost_column: idle_share_cost, account: charge, section: spread, nets_with: idle, tags_follow: base,
     label: Idle capacity, focus_description: "Share of idle {capacity}"}
  IdleCredit:
    {title: Idle capacity passed to teams,
     cost_column: idle_share_cost, account: charge, section: credits, nets_with: idle,
     label: "Idle capacity, spread onto teams", focus_description: "Idle {capacity} passed to teams"}
  Manual:
    {title: Adjustments,
     cost_column: adjustment_cost, account: charge, section: adjustments, is_one_time: true,
     label: "{}", focus_description: "{description}", focus_resource: manual}
  Correction:
    {title: Corrections,
     cost_column: correction_cost, account: charge, section: adjustments, is_one_time: true,
     label: "Correction to {}", focus_description: "Correction of {month}: {description}",
     focus_class: Correction, focus_resource: correction}
  Recovery:
    {title: Held hours at cost less their rate,
     cost_column: direct_cost, account: variance, section: recovery,
     label: "Held hours of {}", focus_description: "Cost of held {capacity} less its rate"}
  Reservation:
    {title: Reserved and not held,
     cost_column: reservation_cost, account: charge, section: reservations, nets_with: reservations,
     label: "Reserved cards of {}", focus_description: "GPUs of {class}, reserved and not held"}
  ReservationCredit:
    {title: Idle cards that teams reserved,
     cost_column: reservation_cost, account: charge, section: credits, nets_with: reservations,
     label: "Cards of {} that teams reserved", focus_description: "Idle GPUs of {class} passed to those who reserved them"}
  ReservationRecovery:
    {title: Reserved hours at cost less their rate,
     cost_column: reservation_cost, account: variance, section: recovery, nets_with: reservations,
     label: "Reserved hours of {}", focus_description: "Cost of reserved GPUs of {class} less their rate"}
  Waived:
    {title: Waived runs,
     cost_column: waived_cost, account: charge, section: waived, nets_with: waived runs,
     label: "Runs with the outcome {}", focus_description: "Cost of runs that ended as {description}, waived"}
  WaivedCredit:
    {title: Refunds for runs,
     cost_column: waived_cost, account: charge, section: waived, nets_with: waived runs, tags_follow: runs,
     label: "Refund for runs with the outcome {}", focus_description: "Refund for runs that ended as {description}"}
  Bill:
    {title: Outside bills,
     cost_column: bill_cost, account: bill, section: bills, tags_follow: bills, label: "{}", focus_description: "{description}"}
  BillOneOff:
    {title: One-off items of bills,
     cost_column: bill_cost, account: bill, section: bills, tags_follow: bills, is_one_time: true,
     label: "{}", focus_description: "{description}"}
  TokenTrueUp:
    {title: Tokens billed less estimated,
     cost_column: bill_cost, account: bill, section: bills, tags_follow: calls,
     label: "{}, billed less estimated", focus_description: "{description}, billed less estimated"}
  RentalTrueUp:
    {title: Rent billed less estimated,
     cost_column: bill_cost, account: bill, section: bills, tags_follow: base,
     label: "{}, billed less estimated", focus_description: "{description}, billed less estimated"}
