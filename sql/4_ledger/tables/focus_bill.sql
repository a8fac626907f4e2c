-- One row is a bill's charge or true-up in the columns of FOCUS 1.3, under the real provider and issuer.
-- A row sums many of the vendor's, so it is priced as one unit, or as minus one if it is negative.
with covers as (
    select distinct
        bill,
        description,
        provider,
        issuer,
        if(part = 'rented', 'Compute', 'AI and Machine Learning') as service_category,
        provider || if(part = 'rented', ' Compute', ' API') as service
    from cover_charge
),

charges as (
    select
        charged_bill.* exclude (dimension_values, rule, billed_cost, cost),
        '__none__' as namespace,
        coalesce(kept_values.tag_key, 0) as tag_key,
        sum(charged_bill.billed_cost) as billed_cost,
        sum(charged_bill.cost) as cost
    from charged_bill
    left join kept_values
        on charged_bill.day = kept_values.day and hash(charged_bill.dimension_values) = kept_values.values_key
    group by all
    union all by name
    select
        covers.*,
        tagged_entry.day,
        tagged_entry.kind,
        tagged_entry.team,
        tagged_entry.namespace,
        tagged_entry.tag_key,
        nullif(tagged_entry.cluster, '__none__') as cluster,
        'Adjustment' as category,
        tagged_entry.cost as billed_cost,
        tagged_entry.cost
    from tagged_entry
    inner join covers using (bill, description)
    semi join cover_charge using (bill, description, kind)
),

described as (
    select
        charges.*,
        charge_kind.is_one_time,
        charge_kind.focus_description,
        run_month.month,
        run_month.organisation,
        run_month.currency,
        cluster_scheduler.scheduler,
        owner_tags(charges.team, charges.namespace, focus_tags.text) as tags,
        -- A commitment's purchase has no effective cost.
        if(charges.cost = 0, charges.billed_cost, charges.cost) as list_cost,
        charges.category in ('Usage', 'Purchase') as is_priced,
        if(is_priced, as_quantity(if(list_cost < 0, -1, 1)), null) as quantity,
        if(is_priced, as_price(abs(list_cost)), null) as unit_price,
        if(is_priced, charges.bill || '/' || coalesce(charges.service, charges.provider), null) as sku,
        coalesce(charges.service, charges.provider) as service_name,
        -- FOCUS gives a service one category, and vendors do not.
        arg_max(charges.service_category, (abs(charges.cost), charges.service_category))
            over (partition by coalesce(charges.service, charges.provider)) as main_category,
        if(
            main_category in (
                'AI and Machine Learning', 'Analytics', 'Business Applications', 'Compute', 'Databases',
                'Developer Tools', 'Identity', 'Integration', 'Internet of Things', 'Management and Governance',
                'Media', 'Migration', 'Mobile', 'Multicloud', 'Networking', 'Security', 'Storage', 'Web'
            ),
            main_category,
            'Other'
        ) as known_category
    from charges
    cross join run_month
    inner join charge_kind using (kind)
    inner join focus_tags using (tag_key)
    left join cluster_scheduler using (cluster)
)

select
    billed_cost as "BilledCost",
    organisation as "BillingAccountId",
    organisation as "BillingAccountName",
    'Organization' as "BillingAccountType",
    currency as "BillingCurrency",
    month + interval 1 month as "BillingPeriodEnd",
    month as "BillingPeriodStart",
    category as "ChargeCategory",
    -- The fifth of FOCUS_FIELDS in finops/schema/charges.py is the description.
    format(focus_description, '', '', '', '', description) as "ChargeDescription",
    if(is_one_time, 'One-Time', if(category = 'Purchase', 'Recurring', 'Usage-Based')) as "ChargeFrequency",
    day + 1 as "ChargePeriodEnd",
    day as "ChargePeriodStart",
    if(category = 'Usage', quantity, null) as "ConsumedQuantity",
    if(category = 'Usage', 'Units', null) as "ConsumedUnit",
    list_cost as "ContractedCost",
    unit_price as "ContractedUnitPrice",
    cost as "EffectiveCost",
    provider as "HostProviderName",
    issuer as "InvoiceIssuerName",
    list_cost as "ListCost",
    unit_price as "ListUnitPrice",
    if(is_priced, 'Other', null) as "PricingCategory",
    currency as "PricingCurrency",
    unit_price as "PricingCurrencyContractedUnitPrice",
    cost as "PricingCurrencyEffectiveCost",
    unit_price as "PricingCurrencyListUnitPrice",
    quantity as "PricingQuantity",
    if(is_priced, 'Units', null) as "PricingUnit",
    provider as "ProviderName",
    provider as "PublisherName",
    'bill/' || bill as "ResourceId",
    bill as "ResourceName",
    'Invoice' as "ResourceType",
    known_category as "ServiceCategory",
    service_name as "ServiceName",
    provider as "ServiceProviderName",
    -- An API's bill gets the subcategory that the estimates for it have.
    if(
        known_category = 'AI and Machine Learning' and service_name like '% API',
        'Generative AI',
        'Other (' || known_category || ')'
    ) as "ServiceSubcategory",
    sku as "SkuId",
    if(is_priced, 'Billed Amount', null) as "SkuMeter",
    sku || '/billed' as "SkuPriceId",
    coalesce('cluster/' || cluster, sub_account) as "SubAccountId",
    coalesce(cluster, if(sub_account is null, null, sub_account_name), sub_account) as "SubAccountName",
    coalesce(scheduler || ' Cluster', if(sub_account is null, null, 'Account')) as "SubAccountType",
    tags as "Tags",
    team as "x_Team",
    namespace as "x_Namespace",
    kind as "x_RowKind",
    'Billed' as "x_CostBasis"
from described
