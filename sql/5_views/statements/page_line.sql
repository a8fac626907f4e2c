-- The lines of a bill as a page has them: the runs of a job are one, and those beyond the limit of a section are one
-- without a kind. line_count is the number of lines that a row stands for.
-- If it has_sums, the workbook does not list them all either.
with folded as (
    select
        scope,
        subject,
        page_place,
        section_place,
        section,
        kind,
        coalesce(job, bill_line.item) as item,
        resource,
        job,
        if(job is null, bill_line.summed, 0) as summed,
        any_value(bill_line.unit) as unit,
        arg_min(bill_line.rules, place) as rules,
        sum(bill_line.quantity) as quantity,
        sum(bill_line.cost) as cost,
        sum(bill_line.amount) as amount,
        sum(bill_line.line_count) as line_count,
        bool_or(bill_line.has_sums) as has_sums
    from bill_line
    group by all
),

weighed as (
    select
        *,
        sum(abs(cost)) over (partition by scope, subject, kind, item) as weight
    from folded
),

placed as (
    select
        weighed.*,
        listing.page_lines,
        row_number() over (
            partition by scope, subject, section order by summed > 0, -weight, item, -cost, page_place
        ) as place
    from weighed
    cross join listing
)

select
    scope,
    subject,
    section_place,
    place,
    section,
    kind,
    item,
    resource,
    unit,
    rules,
    job,
    summed,
    has_sums,
    quantity,
    as_price(cost / nullif(quantity, 0)) as rate,
    amount,
    line_count
from placed
where place <= page_lines
union all by name
select
    scope,
    subject,
    section_place,
    section,
    min(placed.place) as place,
    bool_or(placed.has_sums) as has_sums,
    sum(placed.line_count) as summed,
    sum(placed.amount) as amount,
    sum(placed.line_count) as line_count
from placed
where placed.place > page_lines
group by all
