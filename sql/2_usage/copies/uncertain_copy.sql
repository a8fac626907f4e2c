-- What the day's spans that are taken for copies report beyond those that count. One row per gateway.
-- Skipped without restated_span.
select
    traced_call.gateway,
    count(*) as requests,
    cast(sum(greatest(restated_span.tokens_left_over, 0)) as bigint) as tokens,
    exact_sum(greatest(restated_span.spend_left_over, 0)) as spend
from restated_span
inner join traced_call using (report_id)
inner join usage_day on cast(traced_call.started_at as date) = usage_day.day
where restated_span.tokens_left_over > 0 or restated_span.spend_left_over > traced_call.spend * 1e-6 + 1e-9
group by traced_call.gateway
