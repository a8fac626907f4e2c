-- One row is an estimate that no bill has had so far, by day, model and caller, or by day and rented class.
select
    day,
    part,
    target,
    vendor,
    team,
    cluster,
    namespace,
    cost
from standing_estimate
anti join possible_double_charge using (part, target)
semi join bill_day using (day)
