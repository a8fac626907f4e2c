-- One row gives the team of a name that a meter has read. It comes from the first rule, else from the name itself.
-- That name stands for the team label too, so a rule for pods applies if it asks for nothing else. Case is ignored.
with conditions as (
    select
        selector_key.*,
        selector.target,
        selector.place,
        count(*) over (partition by selector_id) as key_count
    from selector_key
    inner join selector using (selector_id)
    where selector.purpose = 'team' and selector.subject in ('reading', 'pod')
),

matched as (
    select
        meter_reading.service,
        meter_reading.name,
        conditions.selector_id,
        conditions.target,
        conditions.place
    from meter_reading
    cross join conditions
    cross join run_day
    where
        matches(
            case
                when conditions.field = 'meter' then lower(meter_reading.service)
                when conditions.field = 'meter_team' then coalesce(clean_name(meter_reading.name), '')
                when conditions.label_key = run_day.team_label then clean_name(meter_reading.name)
            end,
            list_transform(conditions.globs, lambda pattern: lower(pattern))
        )
    group by meter_reading.service, meter_reading.name, conditions.selector_id, conditions.target, conditions.place
    having count(*) = any_value(conditions.key_count)
),

named as (
    select
        service,
        name,
        meter_reading.quantity,
        matched.place,
        team_name(coalesce(matched.target, name), team_naming.aliases) as named_team,
        team_naming.only_teams
    from meter_reading
    cross join team_naming
    left join matched using (service, name)
    qualify row_number() over (partition by service, name order by matched.selector_id) = 1
)

select
    service,
    quantity,
    named_team,
    listed_team(named_team, only_teams) as team,
    coalesce(place, if(named_team = '__unowned__', 'no rule or name', 'team in the meter')) as rule
from named
