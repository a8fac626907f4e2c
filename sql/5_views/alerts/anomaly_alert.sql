-- The anomalies of the week.
select anomalies.*
from anomalies
cross join alert_week
where anomalies.day >= alert_week.since
