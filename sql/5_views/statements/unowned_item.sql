-- What has no known team, the dearest first. Pods are summed by namespace, and any other item over its resources.
with items as (
    select
        section,
        kind,
        if(section = 'pods', split_part(bill_line.item, '/', 1), bill_line.item) as item,
        min(bill_line.place) as first_place,
        sum(bill_line.amount) as amount
    from bill_line
    where scope = 'team' and subject = '__unowned__'
    group by all
)

select
    row_number() over (order by amount desc, first_place asc) as place,
    * exclude (first_place)
from items
