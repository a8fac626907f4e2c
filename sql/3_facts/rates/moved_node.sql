-- One row is a day of a node whose class has changed since its month was closed. The month's rules name the classes
-- that it had then, so the node keeps its former class. Skipped without kept_class.
with classes as (
    select * from kept_class
    where node is null
),

nodes as (
    select distinct
        node_price.day,
        node_price.cluster,
        node_price.node,
        node_price.node_class,
        coalesce(node_price.gpu_model, '') as gpu_model,
        -- If a node's old class still exists and the month knew its new one too, it was only registered wrongly.
        if(
            present.is_newer or (present.node_class is not null and former.is_gone is not true),
            node_price.node_class,
            kept_class.node_class
        ) as former_class
    from node_price
    left join kept_class on node_price.cluster = kept_class.cluster and node_price.node = kept_class.node
    left join classes as former on kept_class.node_class = former.node_class
    left join classes as present on node_price.node_class = present.node_class
    where not is_service(node_price.resource)
),

-- A node that only late data has brought takes the former class of most nodes of its class. Failing that, it takes the
-- class that is gone, if only one has its GPU model.
likely as (
    select
        node_class,
        former_class,
        count(*) as votes
    from nodes
    where former_class is not null
    group by all
    union all
    select
        nodes.node_class,
        min(classes.node_class) as former_class,
        0 as votes
    from nodes
    inner join classes on coalesce(nodes.gpu_model = classes.gpu_model, true)
    where classes.is_gone
    group by all
    having count(distinct classes.node_class) = 1
),

best as (
    select * from likely
    qualify row_number() over (partition by node_class order by votes desc, former_class asc) = 1
)

select
    nodes.day,
    nodes.cluster,
    nodes.node,
    node_class,
    coalesce(nodes.former_class, best.former_class) as former_class
from nodes
inner join best using (node_class)
where coalesce(nodes.former_class, best.former_class) <> node_class
