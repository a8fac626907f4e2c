-- One row is a rule of FOCUS that our rows break, with the number of rows that do. The rules include some that the
-- official validator does not check.
with judged as (
    select
        unnest(list_filter([
            if(
                "BilledCost" is null
                or "BillingAccountId" is null
                or "BillingCurrency" is null
                or "ChargeCategory" is null
                or "ServiceName" is null or "ServiceCategory" is null or "ServiceProviderName" is null
                or "InvoiceIssuerName" is null or "ChargeDescription" is null or "x_Team" is null,
                'mandatory columns are set', null
            ),
            if(
                "ChargeCategory" not in ('Usage', 'Purchase', 'Tax', 'Credit', 'Adjustment')
                or "ChargeFrequency" not in ('One-Time', 'Recurring', 'Usage-Based')
                or "PricingCategory" not in ('Standard', 'Dynamic', 'Committed', 'Other'),
                'enumerations hold allowed values', null
            ),
            if(
                list_unique(["BilledCost", "EffectiveCost", "ListCost", "ContractedCost"]) <> 1
                and "x_CostBasis" <> 'Billed',
                'the four costs are equal on what we issue', null
            ),
            if(
                "ChargeCategory" = 'Usage' and (
                    "PricingQuantity" is null or "PricingUnit" is null or "ConsumedQuantity" is null
                    or "ConsumedUnit" is null or "ListUnitPrice" is null or "SkuId" is null or "SkuPriceId" is null
                ),
                'usage has a quantity, a unit, a price and a SKU', null
            ),
            if("ListUnitPrice" < 0, 'unit prices are not negative', null),
            if(
                abs("ListCost" - priced("PricingQuantity", "ListUnitPrice")) > 1e-9 * greatest(abs("ListCost"), 1),
                'cost is price times quantity', null
            ),
            if(
                "ChargePeriodEnd" <= "ChargePeriodStart" or "BillingPeriodEnd" <= "BillingPeriodStart",
                'periods end after they start', null
            ),
            if(
                ("ChargePeriodStart" < "BillingPeriodStart") <> ("ChargeClass" is not null),
                'corrections, and only they, are for earlier periods', null
            ),
            if(
                "AllocatedResourceId" is not null and "AllocatedMethodId" is null, 'a share names its method', null
            )
        ], lambda broken: broken is not null)) as rule
    from focus
),

ratios as (
    select
        "ChargePeriodStart",
        "ResourceId",
        "SkuId",
        cast(json_extract("AllocatedMethodDetails", '/Elements/0/AllocatedRatio') as double) as ratio
    from focus
    where "AllocatedMethodDetails" is not null
),

broken as (
    select rule from judged
    union all
    select 'the ratios of one charge are not negative and sum to 1' as rule
    from ratios
    group by "ChargePeriodStart", "ResourceId", "SkuId"
    having min(ratio) < 0 or abs(sum(ratio) - 1) > 1e-9
)

select
    rule,
    count(*) as broken_rows
from broken
group by rule
