-- One row gives the book values of a purchase over the days of a month that were run, by node or shared asset.
with months as (
    select
        month_of(day) as month,
        cluster,
        node,
        depreciation_from,
        arg_max(book_value.node_class, day) as node_class,
        arg_max(book_value.site, day) as site,
        count(*) as days,
        arg_max(book_value.capex, day) as capex,
        arg_max(book_value.residual_value, day) as residual_value,
        arg_min(book_value.opening_value, day) as opening_value,
        sum(book_value.charge) as charge,
        arg_max(book_value.opening_value - book_value.charge - book_value.uncharged, day) as last_value
    from book_value
    group by all
)

select
    * exclude (last_value),
    -- Less than a hundredth of a cent is the rounding of the days.
    if(abs(last_value - opening_value + charge) < 0.0001, 0, last_value - opening_value + charge) as other_change,
    opening_value - charge + other_change as closing_value
from months
