closed_month_has_errors:
  severity: error
  meaning: Data that came after a close has cost that cannot be priced under that month's rules, or that may count twice.
  cure: Follow the cure of the finding that it names. If that changes the settings, `finops restate` the month.
true_up_counted_twice:
  severity: error
  meaning: A month's cost has moved the same way as an earlier adjustment for it, so both may charge the same difference.
  cure: Enter the month's real amount in `actuals.csv`. If it does not tie out then, add the row that `finops tie-out` drafts.
adjustment_not_booked:
  severity: error
  meaning: An adjustment was added, changed or removed in a closed month whose inputs have expired or are lost.
  cure: Restore the inputs. Or put that month's rows in `adjustments.csv` back as they were, and date the difference in an open month.
closed_month_inputs_lost:
  severity: warning
  meaning: Stored inputs that a closed month rested on are gone, so it gets no further corrections.
  cure: Restore or fetch them. Keep a retired cluster or gateway in `finops.yaml`, with `until`.
adjustment_team_aliased:
  severity: warning
  meaning: An adjustment names an alias, so another team and cost centre bear it.
  cure: In `adjustments.csv`, write the name of the team that is to bear it.
adjustment_team_unknown:
  severity: warning
  meaning: An adjustment names a team that is otherwise unknown, which may be a typing error.
  cure: Fix the name in `adjustments.csv`, or add the team to `teams.directory`.
