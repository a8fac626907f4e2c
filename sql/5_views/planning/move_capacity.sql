-- Whether the traffic fits, and the cards that it would take. One row, or none if the model's pace is not known.
-- Where all held time counts as busy, the need is an upper bound, so a lack of cards is not certain.
with days as (
    select
        exact_sum(needed) as needed_gpu_hours,
        max(further) as most_further_gpu_hours,
        whole_cards(max(further)) as extra_cards,
        whole_cards(max(lacking)) as lacking_cards,
        {
            'needed_gpu_hours': exact_sum(needed) / count(*),
            'own_unused_gpu_hours': exact_sum(own_unused) / count(*),
            'unallocated_gpu_hours': sum(unallocated) / count(*)
        } as mean_day,
        first(
            {
                'day': day,
                'needed_gpu_hours': needed,
                'own_unused_gpu_hours': own_unused,
                'unallocated_gpu_hours': unallocated
            }
            order by lacking desc, excess desc, day asc
        ) as hardest_day
    from move_day
)

select
    node_class as class,
    site,
    if(is_measured, 'busy', 'held') as basis,
    case when lacking_cards = 0 then true when is_measured then false end as suffices,
    hours_per_token * 1e6 as gpu_hours_per_1m,
    held_gpu_hours,
    unmeasured_gpu_hours,
    other_classes,
    days.*
from move_pace
cross join days
