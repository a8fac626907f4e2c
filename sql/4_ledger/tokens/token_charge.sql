-- One row says what a team pays for calls to a self-hosted model, by day, model, namespace booked to and kind of token
-- or other unit. Skipped without hosted_use.
with metered as (
    select
        hosted_use.day,
        hosted_use.model,
        hosted_use.host_model,
        hosted_use.team,
        hosted_use.cluster,
        hosted_use.namespace,
        hosted_use.rule,
        hosted_use.is_estimated,
        priced_unit(hosted_use.unit) as unit,
        unnest(['input_tokens', 'cached_tokens', 'output_tokens', hosted_use.unit]) as resource,
        unnest([
            millions(hosted_use.input_tokens - hosted_use.cached_tokens), millions(hosted_use.cached_tokens),
            millions(hosted_use.output_tokens), hosted_use.quantity
        ]) as amount,
        unnest([token_price.input_price, token_price.cached_price, token_price.output_price, token_price.unit_price])
            as unit_price
    from hosted_use
    inner join token_price using (day, model)
    where hosted_use.is_charged
)

select
    day,
    model,
    host_model,
    team,
    cluster,
    namespace,
    is_estimated,
    resource,
    unit,
    unit_price,
    min(rule) as rule,
    as_quantity(sum(amount)) as quantity,
    priced(sum(amount), unit_price) as cost
from metered
where amount > 0 and unit_price is not null
group by day, model, host_model, team, cluster, namespace, is_estimated, resource, unit, unit_price
