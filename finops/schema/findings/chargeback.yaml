rate_without_nodes:
  severity: info
  meaning: The rate card has a rate for a class of which no node is in service.
  cure: End the entry with `until`, or name the class that the nodes are in.
reservations_exceed_capacity:
  severity: warning
  meaning: More cards of a class are reserved than are in service. Teams pay only for cards that were there and free.
  cure: Lower or end a reservation, or add the missing nodes to the register.
reservation_team_unknown:
  severity: warning
  meaning: A reservation names a team that is otherwise unknown, which may be a typing error.
  cure: Fix the name under `reservations`, or add the team to `teams.directory`.
cost_not_spread:
  severity: warning
  meaning: No team has a base, so a pool or idle capacity stays where it is.
  cure: Give the $pods teams, or use fixed shares or an idle owner.
