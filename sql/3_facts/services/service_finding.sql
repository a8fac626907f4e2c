-- One row is a finding on a service that is not all charged to known teams. Skipped without service_entry.
select
    'meter_gap' as code,
    node as subject,
    if(
        service_day.hours_seen = 0,
        'The service has no readings. Its cost is booked to __unobserved__.',
        format('Its meter saw only {} hours. The rest is booked to __unobserved__.', service_day.hours_seen)
    ) as message,
    spare_service.cost as amount
from spare_service
inner join service_day using (resource)
where spare_service.team = '__unobserved__'
union all
select
    'unowned_readings' as code,
    node as subject,
    'Some readings name no team, and no rule gives them one.' as message,
    cost as amount
from service_use
where named_team = '__unowned__'
union all
select
    'names_masked' as code,
    node as subject,
    'The name of a team looked like an e-mail address or a key, and is masked.' as message,
    sum(cost) as amount
from service_use
where is_masked(named_team)
group by node
