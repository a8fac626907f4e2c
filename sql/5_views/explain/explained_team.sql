-- The rows of team_below for the explained department, with their figures in cents. One row per team.
with places as (
    select
        place_total.team,
        explained_subject.subject as department,
        sum(place_total.amount) as amount,
        sum(place_total.earlier) as earlier_amount,
        sum(place_total.corrections) as correction_amount,
        sum(place_total.earlier_corrections) as earlier_correction_amount
    from place_total
    inner join explained_subject
        on explained_subject.scope = 'team' and list_contains(place_total.path, explained_subject.subject)
    group by all
)

select
    team_below.* exclude (department),
    places.* exclude (team, department),
    amount - correction_amount - earlier_amount as change_amount
from team_below
inner join places using (team, department)
