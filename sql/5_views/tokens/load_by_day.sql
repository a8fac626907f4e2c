-- model_load by day. One row per model and day of the report. The price leaves out what was not counted.
select
    model,
    day,
    sum(hours.cost) as cost,
    sum(hours.input_tokens + hours.output_tokens) as tokens,
    per_million(sum(hours.cost - hours.uncounted_cost), sum(hours.input_tokens + hours.output_tokens))
        as cost_per_1m_tokens,
    listed_values(hours.counted_by) as counted_by,
    max(hours.ttft_p95_ms) as ttft_p95_ms,
    max(hours.tpot_p95_ms) as tpot_p95_ms,
    count(*) filter (where hours.meets_target) as hours_met,
    count(*) filter (where not hours.meets_target) as hours_missed,
    count(*) - count(hours.meets_target) as hours_unjudged
from model_load as hours
cross join report_period
where day between first_day and last_day
group by model, day
