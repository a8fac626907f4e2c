-- One row is a finding of any kind, by day, code and subject.
with of_month as (
    select * from month_finding
    union all by name
    select * from adjustment_finding
    union all by name
    select * from tag_finding
    union all by name
    select * from delivery_finding
    union all by name
    select * from bill_team_finding
),

found as (
    select * from day_finding
    union all by name
    select
        of_month.*,
        run_month.currency
    from of_month
    cross join run_month
    union all by name
    select
        correction_finding.*,
        run_month.month as day,
        run_month.currency
    from correction_finding
    cross join run_month
    anti join month_finding using (code, subject)
)

select
    found.*,
    finding_code.severity
from found
left join finding_code on found.code = finding_code.code
