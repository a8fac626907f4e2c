bill_tag_not_stored:
  severity: error
  meaning: A rule or a cover names a tag or a resource that the bill's month was stored without.
  cure: Run without `--offline`, with the month's files in place.
bill_day_missing:
  severity: warning
  meaning: A bill lacks a day, or the end of one. Vendors deliver up to a day late, and a day without any use looks the same.
  cure: None if it is recent or was quiet. Else check the export and `files`, or give the bill `from` and `until`.
bill_without_effective_cost:
  severity: warning
  meaning: A bill's file has no column for the effective cost, so its billed cost is charged.
  cure: "Export that column, or set `cost: billed` on the bill."
bill_files_gone:
  severity: warning
  meaning: Files of a bill's month are gone, and none has taken their place. What was stored is still charged.
  cure: Put them back, or run a day of that month with `--replace-inputs` to charge only the rest.
bill_files_alike:
  severity: warning
  meaning: Two parts of a bill have the same rows for a day. Both are charged, as equal rows can be separate charges.
  cure: If one is a copy, remove it and run a day of that month with `--replace-inputs`.
bill_stale_part:
  severity: warning
  meaning: A part of a bill is much older than its first, and may be left over from an earlier export. It is charged.
  cure: If so, remove it and run a day of that month with `--replace-inputs`.
bill_files_unlisted:
  severity: warning
  meaning: Files lie beside a delivery whose manifest does not list them. They are not charged.
  cure: If they are a newer delivery, copy its manifest too. Else remove them.
bill_replies_differ:
  severity: warning
  meaning: Saved replies of a cost API disagree on a day, and the newest file, which counts, may not be the best.
  cure: Keep only replies that are current and for all projects.
bill_tags_unreadable:
  severity: warning
  meaning: The tags of some rows of a bill are no JSON object. Those rows are charged as if they had none.
  cure: Export the bill again, or give the rows a team by a rule.
bill_dimension_not_stored:
  severity: warning
  meaning: A dimension names a tag that the bill's month was stored without.
  cure: Run without `--offline`, with the month's files in place.
