-- statement_line, with the smaller lines beyond a limit summed. `summed` is the number of lines that a row stands for,
-- and 0 if it is only itself. A line's `job` is that of which it is a run, or a sum of runs.
with lines as not materialized (
    select statement_line.*
    from statement_line
    cross join listing
    where is_wanted(scope, subject, listing)
),

items as (
    select
        scope,
        subject,
        section,
        kind,
        item,
        section = 'pods' and regexp_matches(item, '/[0-9]+$') as is_job,
        sum(abs(cost)) as weight,
        count(*) as line_count
    from lines
    group by all
),

listed as (
    select
        scope,
        subject,
        kind,
        item
    from items
    cross join listing
    qualify
        sum(line_count) over (
            partition by scope, subject, section, is_job order by weight desc, item asc, kind asc
            rows unbounded preceding
        ) - line_count < if(is_job, job_lines, if(scope = 'team', team_lines, other_lines))
),

ranked as (
    select
        lines.*,
        listed.item is not null as is_listed,
        -- No more jobs than that can be on a page, so only so many are folded.
        if(section = 'pods' and is_folded and place <= page_lines, job, null) as job
    from lines
    cross join listing
    left join workload_job using (scope, subject, item)
    left join listed using (scope, subject, kind, item)
)

select
    scope,
    subject,
    section,
    kind,
    case
        when is_listed then ranked.item
        else coalesce(job, if(section = 'pods' and contains(ranked.item, '/'), split_part(ranked.item, '/', 1), ''))
    end as item,
    resource,
    unit,
    if(is_listed, ranked.rules, null) as rules,
    sum(ranked.quantity) as quantity,
    as_price(sum(ranked.cost) / nullif(sum(ranked.quantity), 0)) as rate,
    sum(ranked.cost) as cost,
    sum(ranked.estimated_cost) as estimated_cost,
    job,
    count(*) filter (where not is_listed) as summed
from ranked
group by all
