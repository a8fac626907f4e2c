-- One row gives the GPU energy of a team's own pods on a day on which it held a GPU.
select
    day,
    team,
    sum(hours) as gpu_hours,
    sum(energy_kwh) as energy_kwh,
    sum(co2_kg) as co2_kg
from holding
where resource = 'gpu'
group by day, team
