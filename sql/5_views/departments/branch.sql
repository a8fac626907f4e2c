-- The tree below each department, and below the estate, in the sums of its teams' cents. One row per subject and place.
-- `path` leads from the subject down. A row that is_own has only the own cost of the department that its path ends in.
-- Each department comes before what is below it, and the dearest first.
with departments as (
    select distinct department from department_day
),

trees as (
    select * replace (list_prepend('', path) as path) from place_total
    union all
    select place_total.* replace (path[list_position(path, departments.department):] as path)
    from place_total
    inner join departments on list_contains(place_total.path, departments.department)
),

steps as (
    select
        *,
        unnest(range(len(path) + 1)) as depth
    from trees
),

summed as (
    select
        steps.path[:depth + 1] as path,
        depth,
        depth = len(steps.path) as is_own,
        bool_or(len(steps.path) > depth + 1) as is_department,
        list_sort(list_distinct(flatten(list(steps.days)))) as days,
        bool_or(steps.was_there) as was_there,
        sum(columns('^(amount|corrections|earlier|earlier_corrections)$'))  -- noqa: AL03
    from steps
    group by all
),

forks as (
    select path from summed
    where is_department
),

shown as (
    select * from summed
    where
        depth = 0 or (
            (amount <> 0 or corrections <> 0 or earlier <> 0 or (len(days) > 0 and not is_own))
            and (not is_own or path in (select forks.path from forks))
        )
),

-- A row is sorted by each branch on the way down to it.
ways as (
    select
        path,
        is_own,
        depth,
        unnest(range(depth + 1)) as step
    from shown
),

sorted as (
    select
        ways.path,
        ways.is_own,
        list((-above.amount, above.path[-1]) order by ways.step) as sort_key
    from ways
    inner join summed as above on ways.path[:ways.step + 1] = above.path and ways.step = above.depth
    group by all
)

select
    if(path[1] = '', 'estate', 'department') as scope,
    path[1] as subject,
    row_number() over (partition by path[1] order by sort_key) as place,
    shown.*,
    amount - corrections - earlier as change
from shown
inner join sorted using (path, is_own)
