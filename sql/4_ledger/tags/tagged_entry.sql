-- Streamed: One row is the part of a ledger row that goes to a tag_key. What follows no tags has the key 0.
with moves as (
    select
        move.* exclude (cost),
        coalesce(tag_weight.tag_key, 0) as tag_key,
        case
            when tag_weight.basis is null then move.cost
            else portion(move.cost, tag_weight.weight, tag_weight.weight_so_far, tag_weight.total_weight)
        end as cost
    from move
    left join tag_weight on move.basis = tag_weight.basis
)

select * from tagged_own_use
union all by name
select * from moves
