-- The findings by which the dimensions are not whole on the report's days. One row per code and subject.
-- Those about a closed month are filed under the open one, and name their month in their subject.
with gaps as (
    select
        *,
        coalesce(try_cast(regexp_extract(subject, '(\d{4}-\d\d)\)?$', 1) || '-01' as date), month_of(day)) as month
    from findings
    where code in ('dimension_not_filled', 'dimension_not_logged', 'dimension_values_capped')
)

select
    code,
    subject,
    arg_max(gaps.message, day) as message
from gaps
cross join report_period
where month between month_of(first_day) and last_day
group by code, subject
