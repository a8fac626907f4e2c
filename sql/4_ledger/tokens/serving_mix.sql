-- Where the serving cost that a model's callers pay arose, as shares. One row per model, cluster and resource.
select
    model,
    cluster,
    resource,
    sum(passed_cost) / sum(sum(passed_cost)) over (partition by model) as share
from serving_part
group by model, cluster, resource
