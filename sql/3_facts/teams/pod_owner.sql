-- Each pod's team, the model that it serves and the shared pool that it is in. One row per pod identity.
-- The team comes from the first rule, else the pod's label, else its namespace's, else a job's account.
-- A model's pods are in no pool.
with first_match as (
    select
        pod_key,
        arg_min(target, selector_id) filter (where purpose = 'team') as team,
        arg_min(place, selector_id) filter (where purpose = 'team') as place,
        arg_min(target, selector_id) filter (where purpose = 'model') as model,
        arg_min(target, selector_id) filter (where purpose = 'pool') as pool
    from pod_match
    group by pod_key
)

select
    pod_identity.pod_key,
    pod_identity.cluster,
    pod_identity.namespace,
    pod_identity.workload,
    pod_label(pod_identity.labels, pod_identity.namespace_labels, run_day.team_label) as labelled_team,
    team_name(coalesce(first_match.team, labelled_team, pod_identity.accounts[1]), team_naming.aliases) as named_team,
    listed_team(named_team, team_naming.only_teams) as team,
    coalesce(first_match.place, case
        when named_team = '__unowned__' then 'no rule or label'
        when labelled_team is null then 'account'
        else 'label ' || run_day.team_label
    end) as rule,
    first_match.model,
    if(first_match.model is null, first_match.pool, null) as pool,
    list_transform(
        run_day.dimension_labels,
        lambda name: coalesce(
            nfc_normalize(masked(pod_label(pod_identity.labels, pod_identity.namespace_labels, name))), '__none__'
        )
    ) as dimension_values
from pod_identity
cross join run_day
cross join team_naming
left join first_match on pod_identity.pod_key = first_match.pod_key
