-- model_load by the hour of the week. One row per model and such hour. The replicas needed are the busiest week's.
select
    model,
    hour_of_week,
    avg(input_tokens + output_tokens) as tokens,
    avg(hours.requests) as requests,
    avg(hours.replicas) as replicas,
    max(hours.replicas_needed) as replicas_needed
from model_load as hours
cross join report_period
where day between first_day and last_day
group by model, hour_of_week
