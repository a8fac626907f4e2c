meter_gap:
  severity: warning
  meaning: A service has no readings for the day, or its query gave none for some hours. That much of its cost is booked to `__unobserved__`.
  cure: Give it a meter, or save the missing file; the next run reads it. For a query that is empty while nobody has any, add `or on () vector(0)`.
unowned_readings:
  severity: warning
  meaning: Readings of a meter name no team, and go to `__unowned__`.
  cure: Fill in the team, or add a rule with `meter` and `meter_team`.
