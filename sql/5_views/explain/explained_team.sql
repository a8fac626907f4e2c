-- The rows of team_below for the explained department, with their figures in cents. One row per team.
with places as (
    select
        team,
        place_cost.ancestors,
        whole_cents(place_cost.cost, team_total.amount, money_unit.unit, team, place_cost.ancestors) as amount
    from place_cost
    inner join team_total using (team)
    cross join money_unit
    where len(place_cost.days) > 0
),

amounts as (
    select
        team,
        sum(amount) as cents_in_it
    from places
    inner join explained_subject on list_contains(places.ancestors, explained_subject.subject)
    group by team
)

select
    team_below.* exclude (department),
    coalesce(amounts.cents_in_it, 0) as amount,
    cents(earlier_compared_cost, unit) as earlier_amount,
    cents(correction_cost, unit) as correction_amount,
    cents(earlier_correction_cost, unit) as earlier_correction_amount,
    amount - correction_amount - earlier_amount as change_amount
from team_below
inner join explained_subject on explained_subject.scope = 'team' and team_below.department = explained_subject.subject
left join amounts using (team)
cross join money_unit
