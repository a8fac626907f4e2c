-- One row is a team's earlier name, with the name against whose budget its cost counts.
-- A team takes its spending to a name that takes over its entry, or that was not in use beside it. A merger into a team
-- that had an entry and cost of its own leaves each with what it spent.
with recursive spans as (
    select
        team,
        min(day) as first_day,
        max(day) as last_day
    from year_to_date
    where
        direct_cost <> 0 or self_hosted_token_cost <> 0 or external_token_cost <> 0 or bill_cost <> 0
        or service_cost <> 0
    group by team
),

links as (
    select
        team_successor.team,
        team_successor.next_name
    from team_successor
    left join spans as earlier on team_successor.team = earlier.team
    left join spans as later on team_successor.next_name = later.team
    where
        team_successor.next_name is not null
        and (team_successor.gives_entry or coalesce(later.first_day > earlier.last_day, true))
),

successors as (
    select
        team,
        next_name as successor,
        [team] as names
    from links
    union all
    select
        successors.team,
        links.next_name as successor,
        list_append(successors.names, links.team) as names
    from successors
    inner join links on successors.successor = links.team
    -- A month that was closed before aliases chained may have a circle.
    where not list_contains(successors.names, links.team)
)

select
    successors.team,
    successors.successor,
    team_entry.budget is not null as takes_month,
    team_entry.year_budget is not null as takes_year
from successors
inner join team_entry on successors.successor = team_entry.team
anti join links on successors.successor = links.team
