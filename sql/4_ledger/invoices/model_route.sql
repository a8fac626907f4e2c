-- One row says what is known of where a deployment of an external model is bought.
-- The host that the gateway called is the best evidence, then a prefix such as bedrock/, then the vendor.
with routes as (
    select distinct
        day_model.model,
        day_model.vendor,
        external_route.host,
        list_filter([day_model.model, external_route.model_id, external_route.logged_model], lambda one: one <> '')
            as names
    from day_model
    left join external_route on day_model.model = external_route.model
    where day_model.hosting = 'external' and exists (select 1 from booked_bill)
)

select
    model,
    vendor,
    cloud_of(vendor) as vendor_cloud,
    list_transform(names, lambda one: model_key(one)) as model_keys,
    array_to_string(list_append(names, host), ' ') as address,
    -- Any other host may be a proxy.
    regexp_extract(host, '^api\.(\w+)\.\w+(:\d+)?$', 1) as host_owner,
    coalesce(host_owner in ('openai', 'anthropic') or mentions(vendor, host_owner), false) as is_direct,
    coalesce(
        cloud_of(if(says(host, 'bedrock|ai azure|cognitive|googleapis|generativeai'), host, null)),
        cloud_of(array_to_string(names, ' ')),
        vendor_cloud
    ) as cloud,
    bool_or(list_bool_or(list_transform(names, lambda one: is_versioned(one)))) over (partition by model)
        as has_versioned_name
from routes
