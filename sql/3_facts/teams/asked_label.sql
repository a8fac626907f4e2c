-- One row gives a pod identity's value for a label key that names the team, a dimension or a rule.
-- It is the pod's own, else its namespace's. A node's label says nothing of who runs there, so it counts only where
-- it alone can be meant: the key is not the team label, and no pod or namespace has it that day.
with parted as (
    select
        shown_label.pod_key,
        label_key,
        shown_label.holds_nothing,
        if(merged_label.shown is null, shown_label.shown, null) as own,
        coalesce(merged_label.shown, shown_label.of_node) as of_node,
        -- If the namespace has the same name as the value, the value is right for the pod whoever set it.
        if(clean_name(merged_label.shown) = shown_label.namespace, merged_label.shown, null) as confirmed
    from shown_label
    left join merged_label using (cluster, namespace, workload, label_key, shown)
)

select
    parted.pod_key,
    parted.label_key,
    parted.label_key = run_day.team_label as is_team_label,
    parted.of_node,
    coalesce(
        parted.own,
        parted.confirmed,
        if(
            is_team_label or count(if(holds_nothing, null, parted.own)) over (partition by parted.label_key) > 0,
            null,
            parted.of_node
        )
    ) as label
from parted
cross join run_day
