-- One row gives the most tokens that a model's replica on one kind of hardware served in an hour in which it kept up.
-- `missed_tokens` is the least of a busier hour that did not, so its limit lies between the two.
-- Engines for prefill and decode work as one, so each has the mean.
-- Skipped without replica_load.
with pooled as (
    select
        model,
        hour_ms,
        split_hardware() as hardware,
        bool_and(kept_up) as kept_up,
        bool_and(is_steady) as is_steady,
        sum(input_tokens) / count(*) as input_tokens,
        sum(cached_tokens) / count(*) as cached_tokens,
        sum(output_tokens) / count(*) as output_tokens
    from replica_load
    where is_split
    group by model, hour_ms
    union all
    select
        model,
        hour_ms,
        hardware,
        kept_up,
        is_steady,
        input_tokens,
        cached_tokens,
        output_tokens
    from replica_load
    where not is_split
),

sized as (
    select
        *,
        input_tokens + output_tokens as tokens,
        max(if(kept_up, tokens, null)) over (partition by model, hardware) as most_tokens
    from pooled
    where is_steady
),

best as (
    select
        *,
        min(if(kept_up is false and tokens > most_tokens, tokens, null)) over (partition by model, hardware)
            as missed_tokens
    from sized
    qualify row_number() over (
        partition by model, hardware
        order by kept_up is true desc, tokens desc, hour_ms asc, output_tokens desc, cached_tokens asc
    ) = 1
),

held as (
    select
        model,
        if(is_split, split_hardware(), hardware) as hardware,
        exact_sum(replica_hours) as replica_hours,
        exact_sum(gpu_hours) as gpu_hours,
        exact_sum(cost) as cost
    from replica_cost
    where cost is not null
    group by all
)

select
    model,
    hardware,
    best.hour_ms,
    best.tokens,
    best.input_tokens,
    best.cached_tokens,
    best.output_tokens,
    held.replica_hours,
    held.gpu_hours,
    held.cost,
    best.missed_tokens
from best
inner join held using (model, hardware)
where best.kept_up and best.tokens > 0
