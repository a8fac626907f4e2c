-- One row gives the share of what a model's callers pay for that arose in one cluster and resource.
select
    model,
    cluster,
    resource,
    sum(passed_cost) / sum(sum(passed_cost)) over (partition by model) as share
from serving_part
group by model, cluster, resource
