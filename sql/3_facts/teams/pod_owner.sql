-- One row gives a pod identity's team, the model that it serves and the shared pool that it is in.
-- The team comes from the first rule, else the pod's label, else its namespace's, else a job's account.
-- A job that a rule may own through an unknown ancestor is held aside. A model's pods are in no pool.
with first_match as (
    select
        pod_key,
        arg_min(target, selector_id) filter (where purpose = 'team') as team,
        arg_min(place, selector_id) filter (where purpose = 'team') as place,
        arg_min(target, selector_id) filter (where purpose = 'model') as model,
        arg_min(target, selector_id) filter (where purpose = 'pool') as pool
    from pod_match
    where is_sure
    group by pod_key
),

asked as (
    select
        pod_key,
        any_value(label) filter (where is_team_label) as labelled_team,
        any_value(of_node) filter (where is_team_label) as node_team,
        map(list(label_key), list(label)) as by_key
    from asked_label
    group by pod_key
),

-- Each result gets a step of its own, as DuckDB plans a macro again wherever its result is named.
labelled as (
    select
        pod_identity.*,
        asked.labelled_team,
        asked.node_team,
        list_transform(
            list_zip(run_day.dimension_labels, run_day.dimension_fields),
            lambda one: coalesce(
                case one[2] when 'user' then pod_identity.job_user when 'job_name' then pod_identity.job_name end,
                asked.by_key[one[1]]
            )
        ) as dimension_labels,
        run_day.team_label
    from pod_identity
    inner join asked using (pod_key)
    cross join run_day
),

named as (
    select
        labelled.*,
        first_match.* exclude (pod_key, team),
        treeless_job.open_place is not null as is_held_aside,
        if(
            is_held_aside,
            '__unobserved__',
            team_name(coalesce(first_match.team, labelled.labelled_team, labelled.account), team_naming.aliases)
        ) as named_team,
        team_naming.only_teams
    from labelled
    cross join team_naming
    left join first_match on labelled.pod_key = first_match.pod_key
    left join treeless_job on labelled.pod_key = treeless_job.pod_key
)

select
    pod_key,
    cluster,
    namespace,
    workload,
    coalesce(holds_nothing, false) as holds_nothing,
    labelled_team,
    node_team,
    named_team,
    if(is_held_aside, named_team, listed_team(named_team, only_teams)) as team,
    case
        when is_held_aside then 'ancestors not known'
        when place is not null then place
        when named_team = '__unowned__' then 'no rule or label'
        when labelled_team is null then 'account'
        else 'label ' || team_label
    end as rule,
    model,
    if(model is null, pool, null) as pool,
    list_transform(dimension_labels, lambda value: coalesce(nfc_normalize(masked(value)), '__none__'))
        as dimension_values
from named
