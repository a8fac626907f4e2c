# The pipeline's stages, in order. Each has a folder here, with its topics as subfolders.
#
# A stage's SQL may read its own relations, its `inputs`, and the `outputs` of the stage before it; nothing else.
# Inputs are listed under where they come from. Those that Python fills row by row have their columns in an inputs.sql.
# A table that several queries fill, or that stays empty on a day without its topic, is declared in an outputs.sql.

ingest:
  folder: 1_ingest
  purpose: Fetches a day from each source, and merges it into the stored inputs.
  inputs:
    sources: [fetch_day, log_file, log_record, log_call, log_field, litellm_row, staged_request,
      kept_request, unlinked_request, earlier_agent,
      fetched_container, fetched_asset, fetched_kube, fetched_sample, fetched_job, fetched_job_answer, fetched_account,
      fetched_state, fetched_job_wait, fetched_outage, fetched_reading, held_reading, held_state, held_job_wait, held_outage,
      held_container, held_asset, held_kube, held_sample, held_job, held_job_answer, held_account, held_request,
      bill_file, bill_cell, fetched_bill, held_bill, kept_bill_account, delivered_bill_row, bill_restatement]
  outputs:
    [stored_container, stored_asset, stored_kube, stored_sample, stored_state, stored_job, stored_job_answer,
     stored_account, stored_job_wait, stored_outage, stored_request, stored_reading]

usage:
  folder: 2_usage
  purpose: Reduces a day's samples and requests to what each pod held and used, and what each caller sent.
  inputs:
    rules: [usage_day, cluster_source, engine_selector]
    price_book: [registered_size, rented_rule]
    gateway_inputs: [shared_report]
  outputs:
    [node_capacity, resource_hour, pod_identity, node_tenant, pod_holding, pod_gpu_hour, pod_peak,
     pod_gauge, pod_idle_period, node_energy, queue_quota, request_group, tagged_request, uncertain_copy, engine_hour,
     engine_bucket, cluster_coverage, unobserved_capacity, uncertain_holding, holding_problem, gpu_problem,
     sharing_problem, rented_time, rent_problem, run_record, queued_work, unheld_gpu, meter_reading]

facts:
  folder: 3_facts
  purpose: Prices a day's nodes, and gives each holding and each request its team.
  inputs:
    rules: [run_day, team_alias, selector, selector_condition, model_entry, pool_entry, rate_entry, level_rate,
      reservation_entry, team_line, cover_entry, cluster_scheduler, kept_class]
    price_book: [registered_node, node_amount, site_tariff, site_opex_line, shared_asset, capital_rate, adjustment_entry,
      rented_class, bill_rate, service_entry]
    gateway_inputs: [gateway_source, gateway_tally]
    slurm_inputs: [known_account]
    # Bills need no usage, so they come straight from their stored months.
    bill_inputs: [stored_bill, bill_source]
  outputs:
    [node_price, price_book_cost, book_value, holding, spare_capacity, reserved_capacity, gpu_activity, quota_usage,
     token_use, tagged_use, gateway_requests, gateway_day, deployments, day_model, day_policy, day_pool, adjustment,
     idle_period, workload_peak, model_hour, booked_bill, day_cover, external_route, coverage, day_finding,
     moved_node, run_state, midnight_run, queue_wait, waiting_work, idle_cause, timed_out_calls, hour_traffic,
     replica_load, hour_latency, service_use]

ledger:
  folder: 4_ledger
  purpose: Settles a month. It prices tokens, spreads shared and idle cost, adds corrections, and makes every table.
  inputs:
    rules: [run_month, team_entry, team_successor, team_centre, team_parent, dimension_entry, filled_dimension,
      team_family, entry_fallback, cluster_scheduler]
    price_book: [tie_out_entry]
    schema: [charge_kind, finding_code]
    bill_inputs: [bill_delivery, bill_remark]
    last_month: [prior_ledger, prior_findings, prior_deployments]
    earlier_estimates: [prior_unbilled_estimates, earlier_doubted_share]
    fiscal_year: [year_rollup_cost]
    later_days: [later_run]
    closed_months: [closed_namespace_cost, closed_recovered_cost, closed_findings, closed_corrections, unrevised_month,
      closed_ledger, closed_node_price, closed_tagged_cost, unfilled_month, closed_token_cost,
      closed_correction_details, closed_workload_cost]
    revised_months: [revised_month, revised_namespace_cost, revised_recovered_cost, revised_findings,
      revised_tagged_cost, revised_ledger, revised_node_price, revised_token_cost]
  # Its outputs are the tables of finops/schema/.

published:
  folder: 5_views
  purpose: Writes the warehouse and each month's exports. Reports and the planner read the same tables.
  inputs:
    # Besides the tables that the SQL reads, the exports take these as they are.
    tables: [periods, focus, model_cost, team_unit_cost, budget_status, anomalies, waste, recovery, rollup_cost]
    # A restatement's preview gives its own ledger, and the month's namespace_cost under the old and the new rules.
    command: [listing, report_period, keyed_cost, actual_amount, restated_ledger, unrestated_cost, restated_cost]
    explain: [explained_subject, explained_workload]
    planner: [planned_move, planned_weight]
    schema: [charge_kind]
    access: [listed_viewer, written_alias, alias_span, department_span]
