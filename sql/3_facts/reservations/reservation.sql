-- One row sums the cards that a team has reserved of a class in a cluster. The cluster is null for any.
select
    listed_team(team_name(reservation_entry.team, team_naming.aliases), team_naming.only_teams) as team,
    reservation_entry.node_class,
    reservation_entry.cluster,
    sum(exact(reservation_entry.gpus)) as cards
from reservation_entry
cross join team_naming
group by all
