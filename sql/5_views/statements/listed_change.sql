-- subject_change, with the smaller items beyond a limit summed. Corrections are never summed with the rest.
with ranked as (
    select
        subject_change.*,
        charge_kind.focus_class is not null
        or row_number() over (
            partition by scope, subject order by abs(cost - earlier_cost) desc, kind asc, item asc
        ) <= listing.changes as is_listed
    from subject_change
    inner join charge_kind using (kind)
    cross join listing
    where is_wanted(scope, subject, listing)
)

select
    * exclude (is_listed),
    0 as summed
from ranked
where is_listed
union all by name
select
    scope,
    subject,
    sum(columns('^(earlier_cost|cost|volume|price|rules)$')),  -- noqa: AL03
    count(*) as summed
from ranked
where not is_listed
group by all
