-- class_margin, with its figures in cents. One row per class and resource.
select
    class_margin.*,
    cents(actual_cost, unit) as actual_amount,
    cents(cost, unit) as amount,
    actual_amount - amount as margin_amount
from class_margin
cross join money_unit
