dimension_values_capped:
  severity: warning
  meaning: A dimension has more values on one day than its `max_values`. The cheapest are summed under `__other__`, so a value's total may lack that day.
  cure: Raise the dimension's `max_values`.
dimension_not_logged:
  severity: info
  meaning: No stored request of the day has the field that a dimension names. It is stored only from the time that one does.
  cure: Run the day again while the gateway still has it, and check that its log has the field.
dimension_not_filled:
  severity: info
  meaning: A dimension was added after a month's close, and some of that month's use has no value for it, as its inputs are gone or were replaced.
  cure: Restore the inputs if there is a backup. Else leave that month out when you compare values.
names_masked:
  severity: info
  meaning: A name that looked like an e-mail address or a key was stored as `masked-` and a hash. The amount is the cost under it.
  cure: Label pods with a team's name. An alias or a rule that spells the name in full still matches it.
  cure_for_jobs: Give the account a team with a rule. One that spells the name in full still matches it.
