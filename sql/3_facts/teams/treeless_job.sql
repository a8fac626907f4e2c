-- One row is a job's identity that no rule for an account surely matches, and whose account's ancestors are not known.
-- If the first rule for a team, model or pool that may match is not sure, `open_place` says where it is written.
-- Skipped without known_account.
with first_places as (
    select
        pod_key,
        first(if(is_sure, null, place) order by selector_id) as open_place,
        bool_or(is_sure and is_by_account) as is_named
    from pod_match
    group by pod_key, purpose
)

select
    pod_key,
    cluster,
    pod_identity.namespace,
    coalesce(pod_identity.holds_nothing, false) as holds_nothing,
    min(first_places.open_place) as open_place
from pod_identity
anti join account_line using (cluster, account)
semi join known_account using (cluster, account)
left join first_places using (pod_key)
group by pod_key, cluster, pod_identity.namespace, pod_identity.holds_nothing
having bool_or(first_places.is_named) is not true
