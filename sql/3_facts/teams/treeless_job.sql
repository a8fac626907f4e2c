-- Jobs that no rule for an account matches, and whose account's ancestors are not known. One row per pod identity.
with account_rules as (
    select selector_id from selector_condition
    where field = 'account'
)

select * from pod_identity
where
    lacks_ancestors and exists (select 1 from account_rules)
    and pod_key not in (select pod_match.pod_key from pod_match semi join account_rules using (selector_id))
