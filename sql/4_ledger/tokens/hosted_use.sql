-- One row is a row of metered_use for a self-hosted model, with what it weighs.
select
    metered_use.*,
    exact(weight_of(metered_use, metered_use)) as weighted_tokens
from metered_use
where hosting = 'self_hosted'
