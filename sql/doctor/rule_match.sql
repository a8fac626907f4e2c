-- What each `rented` rule of the day matched. One row per rule.
with matched as (
    select distinct
        cluster,
        node,
        rule
    from rented_match
    where is_match
),

taken as (
    select
        matched.rule,
        list(node order by node) filter (where rented_node.rule = matched.rule) as nodes,
        list(node order by node) filter (where rented_node.rule <> matched.rule) as taken_earlier,
        list(node order by node) filter (where rented_node.rule is null) as registered,
        exact_sum(if(rented_node.rule = matched.rule, node_rent.hours, 0)) as hours,
        exact_sum(if(rented_node.rule = matched.rule, node_rent.rent, 0)) as rent
    from matched
    left join rented_node using (cluster, node)
    left join node_rent using (cluster, node)
    group by matched.rule
),

wanted as (
    select
        rule,
        cluster,
        unnest(list_transform(label_globs, lambda one: one['name'])) as name
    from rented_rule
),

unseen as (
    select
        wanted.rule,
        list(wanted.name order by wanted.name) as names
    from wanted
    anti join listed_node
        on wanted.cluster = listed_node.cluster and rule_label(listed_node.labels, wanted.name) is not null
    group by wanted.rule
)

select
    rule,
    taken.* exclude (rule),
    unseen.names as unseen_labels
from rented_rule
left join taken using (rule)
left join unseen using (rule)
