-- One row gives the tokens that one replica counted for a model, and says whether it only prefills.
-- Such an engine writes one token a request. Those that decode count each of its prompts again.
-- Skipped without engine_hour.
with replicas as (
    select
        model,
        replica,
        bool_or(is_selected) as is_selected,
        bool_or(omits_cached) as omits_cached,
        max(role) as role,
        sum(requests) as requests,
        coalesce(sum(owned_engine.input_tokens), 0) as input_tokens,
        coalesce(sum(owned_engine.cached_tokens), 0) as cached_tokens,
        coalesce(sum(owned_engine.output_tokens), 0) as output_tokens
    from owned_engine
    where coalesce(owned_engine.input_tokens, owned_engine.output_tokens) is not null
    group by model, replica
),

compared as (
    select
        replicas.*,
        engine_traffic.input_tokens as logged_input,
        replicas.output_tokens / nullif(replicas.input_tokens, 0) as output_ratio,
        replicas.input_tokens > 0 and coalesce(
            replicas.role = 'prefill',
            replicas.output_tokens <= 1.5 * engine_traffic.requests * (replicas.input_tokens / nullif(logged_input, 0)),
            replicas.output_tokens <= 1.5 * replicas.requests,
            -- Nothing counts its requests, so it must write far less than the others.
            20 * output_ratio <= least(max(output_ratio) over (partition by replicas.model), 1)
        ) as barely_writes
    from replicas
    left join engine_traffic on replicas.model = engine_traffic.served_by
),

-- The two sides are compared only in hours in which both were seen.
hours as (
    select
        model,
        sum(if(barely_writes, owned_engine.input_tokens, 0)) as prefilled,
        sum(if(barely_writes, 0, owned_engine.input_tokens)) as decoded,
        count(owned_engine.input_tokens) = count(*) as is_whole
    from owned_engine
    inner join compared using (model, replica)
    group by model, owned_engine.hour_ms
),

sides as (
    select
        model,
        sum(if(is_whole, hours.prefilled, 0)) as prefilled,
        sum(if(is_whole, hours.decoded, 0)) as decoded,
        sum(hours.prefilled) as all_prefilled
    from hours
    group by model
)

select
    model,
    replica,
    is_selected,
    omits_cached,
    input_tokens,
    cached_tokens,
    output_tokens,
    barely_writes and decoded > 0
    and decoded >= 0.9 * greatest(prefilled, logged_input * (prefilled / nullif(all_prefilled, 0)))
    -- A replica that gets only health checks sees few of the prompts, and those of a classifier all write little.
    and (
        coalesce(role = 'prefill', false)
        or (20 * prefilled >= decoded and 4 * output_ratio <= max(output_ratio) over (partition by model))
    ) as prefills
from compared
inner join sides using (model)
