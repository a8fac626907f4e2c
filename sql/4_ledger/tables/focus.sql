-- One row is a row of focus_charge or focus_bill in the columns of FOCUS 1.3. Columns left out here are null.
with rated as (
    select
        day,
        cluster,
        node,
        resource,
        unit_price,
        bool_and(has_level_rate) as is_level
    from holding
    where has_rate
    group by all
),

-- What is booked to no cluster is named for the estate's scheduler, if it has only one.
estate as (
    select
        if(count(distinct scheduler) = 1, min(scheduler), 'Kubernetes') as only_scheduler,
        coalesce(bool_or(has_pods), true) as has_any_pods
    from cluster_scheduler
),

described as (
    select
        -- A service of millions of units is priced by the million.
        coalesce(charges.unit <> node_price.unit, false) as is_by_million,
        charges.* exclude (unit_price),
        if(is_by_million, node_price.unit_price, charges.unit_price) as unit_price,
        if(is_by_million, millions(charges.quantity), charges.quantity) as pricing_quantity,
        if(is_by_million, node_price.unit, charges.unit) as pricing_unit,
        charge_kind.* exclude (kind),
        run_month.month,
        run_month.organisation,
        run_month.currency,
        coalesce(cluster_scheduler.scheduler, estate.only_scheduler) as platform,
        coalesce(cluster_scheduler.has_pods, estate.has_any_pods) as runs_pods,
        coalesce(node_price.is_rented, false) as is_rented,
        if(node_price.is_rented, null, node_price.site) as site,
        node_price.gpu_model,
        node_price.capacity_hours,
        token_price.is_set_price,
        if(charges.unit = '1000000 Tokens', token_price.weights, null) as weights,
        if(is_service(charges.resource), substr(charges.resource, length('service/') + 1), null) as service,
        charge_kind.capacity is not null and service is null as is_node,
        charge_kind.capacity = 'held' and rated.node is not null as has_rate,
        if(rated.is_level, '/' || cast(rated.unit_price as double), '') as level,
        owner_tags(charges.team, charges.namespace, focus_tags.text) as tags,
        charges.unit_price is not null as is_priced,
        charges.unit = '1000000 Tokens' as is_tokens,
        charges.resource in ('tokens', 'requests') as is_blended,
        nullif(charges.cluster, '__none__') as real_cluster,
        case
            when charge_kind.hosting = 'external' then coalesce(day_model.vendor, charges.model)
            when node_price.is_rented then node_price.site
            else run_month.organisation
        end as vendor,
        if(service is null, charges.resource, pricing_unit) as sold,
        if(is_priced, coalesce(node_price.node_class, charges.model) || '/' || sold, null) as sku,
        case charges.resource
            when 'gpu' then 'GPU'
            when 'cpu' then 'CPU'
            when 'ram' then 'Memory'
            when 'storage' then 'Storage'
            when 'input_tokens' then 'Input Tokens'
            when 'cached_tokens' then 'Cached Input Tokens'
            when 'output_tokens' then 'Output Tokens'
            when 'tokens' then 'Tokens'
            when 'requests' then 'Requests'
            when 'audio_seconds' then 'Audio Seconds'
            when 'images' then 'Images'
            when 'duration' then 'Call Duration'
            else service
        end as meter,
        case
            when service is not null then 'Other'
            when charges.model is not null then 'AI and Machine Learning'
            when charges.node is not null and charges.resource = 'storage' then 'Storage'
            else 'Compute'
        end as category
    from focus_charge as charges
    inner join charge_kind using (kind)
    inner join focus_tags using (tag_key)
    cross join run_month
    cross join estate
    left join cluster_scheduler using (cluster)
    left join node_price using (day, cluster, node, resource)
    left join day_model using (day, model)
    left join token_price using (day, model)
    left join rated
        on
            charges.day = rated.day and charges.cluster = rated.cluster and charges.node = rated.node
            and charges.resource = rated.resource and charges.unit_price = rated.unit_price
)

select
    if(is_node, json_object('Elements', [
        { 'AllocatedRatio': quantity / capacity_hours, 'UsageUnit': unit, 'UsageQuantity': cast(quantity as double) }
    ]), null) as "AllocatedMethodDetails",
    if(is_node, if(runs_pods, 'k8s-max-request-usage-v1', 'job-allocation-v1'), null)
        as "AllocatedMethodId",
    if(capacity = 'held', 'cluster/' || cluster || '/namespace/' || namespace, null) as "AllocatedResourceId",
    if(capacity = 'held', namespace, null) as "AllocatedResourceName",
    if(capacity = 'held', tags, null) as "AllocatedTags",
    cost as "BilledCost",
    organisation as "BillingAccountId",
    organisation as "BillingAccountName",
    'Organization' as "BillingAccountType",
    currency as "BillingCurrency",
    month + interval 1 month as "BillingPeriodEnd",
    month as "BillingPeriodStart",
    if(is_priced, 'Usage', 'Adjustment') as "ChargeCategory",
    focus_class as "ChargeClass",
    -- The arguments are in the order of FOCUS_FIELDS in finops/schema/charges.py.
    format(
        focus_description, coalesce(meter, ''), concat_ws(' ', meter, 'capacity'), coalesce(model, ''),
        coalesce(pool, ''), coalesce(description, ''), coalesce(strftime(original_day, '%Y-%m'), ''),
        coalesce(reserved_class, ''),
        if(service is null, if(is_rented, 'rented hardware', 'owned hardware'), 'a metered service')
    ) as "ChargeDescription",
    if(is_one_time, 'One-Time', 'Usage-Based') as "ChargeFrequency",
    coalesce(original_day, day) + 1 as "ChargePeriodEnd",
    coalesce(original_day, day) as "ChargePeriodStart",
    if(is_tokens, quantity * 1000000, quantity) as "ConsumedQuantity",
    if(is_tokens, 'Tokens', unit) as "ConsumedUnit",
    cost as "ContractedCost",
    unit_price as "ContractedUnitPrice",
    cost as "EffectiveCost",
    vendor as "HostProviderName",
    organisation as "InvoiceIssuerName",
    cost as "ListCost",
    unit_price as "ListUnitPrice",
    case
        when is_node or (is_priced and (service is not null or is_set_price and not is_blended)) then 'Standard'
        when is_priced then 'Dynamic'
    end as "PricingCategory",
    currency as "PricingCurrency",
    unit_price as "PricingCurrencyContractedUnitPrice",
    cost as "PricingCurrencyEffectiveCost",
    unit_price as "PricingCurrencyListUnitPrice",
    pricing_quantity as "PricingQuantity",
    pricing_unit as "PricingUnit",
    organisation as "ProviderName",
    vendor as "PublisherName",
    site as "RegionId",
    site as "RegionName",
    coalesce(
        'service/' || service,
        'cluster/' || cluster || '/node/' || node,
        'model/' || model,
        'pool/' || pool,
        'reservation/' || reserved_class,
        focus_resource,
        'cluster/' || cluster || '/idle'
    ) as "ResourceId",
    coalesce(service, node, model, pool, reserved_class, focus_resource, 'idle') as "ResourceName",
    case
        when service is not null then 'Metered Service'
        when category = 'Storage' then 'Storage Pool'
        when node is not null then platform || ' Node'
        when model is not null then 'Model Endpoint'
        else 'Cost Pool'
    end as "ResourceType",
    category as "ServiceCategory",
    case
        when service is not null then service
        when hosting = 'external' then vendor || ' API'
        when model is not null then 'Self-Hosted LLM Inference'
        else platform || ' ' || category
    end as "ServiceName",
    vendor as "ServiceProviderName",
    case category
        when 'Compute' then if(runs_pods, 'Containers', 'Other (Compute)')
        when 'Storage' then 'Other (Storage)'
        when 'Other' then 'Other (Other)'
        else 'Generative AI'
    end as "ServiceSubcategory",
    sku as "SkuId",
    if(is_priced, meter, null) as "SkuMeter",
    case
        when not is_priced or service is not null then null
        when resource = 'gpu' then json_merge_patch('{"GpuCount":1}', json_object('x_GpuModel', gpu_model))
        when resource = 'cpu' then '{"CoreCount":1}'
        when resource = 'ram' then '{"MemorySize":1}'
        when resource = 'storage' then '{"DiskSpace":1}'
        else json_merge_patch(json_object('x_ModelId', model), json_object('x_TokenWeights', weights), case resource
            when 'input_tokens' then '{"x_TokenDirection":"Input","x_TokenCacheAction":"Uncached"}'
            when 'cached_tokens' then '{"x_TokenDirection":"Input","x_TokenCacheAction":"Read"}'
            when 'output_tokens' then '{"x_TokenDirection":"Output"}'
            else '{}'
        end)
    end as "SkuPriceDetails",
    sku || if(has_rate, '/rate-card' || level, '/standard') as "SkuPriceId",
    'cluster/' || real_cluster as "SubAccountId",
    real_cluster as "SubAccountName",
    if(real_cluster is null, null, platform || ' Cluster') as "SubAccountType",
    if(is_node, null, tags) as "Tags",
    team as "x_Team",
    namespace as "x_Namespace",
    kind as "x_RowKind",
    if(is_estimated or is_rented, 'Estimated', 'Amortized') as "x_CostBasis"
from described
union all by name
select * from focus_bill
