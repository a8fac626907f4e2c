-- One row is a row of day_model, with the month's unit and the weights that are charged by.
select
    day_model.* exclude (weights, output_weight),
    coalesce(model_unit.unit, 'tokens') as unit,
    if(day_model.wants_measured_weight, measured_weight.output_weight, null) as measured,
    coalesce(measured * day_model.input_weight, day_model.output_weight) as output_weight,
    case when model_unit.unit = 'tokens' then if(measured is null, day_model.weights, 'measured') end as weights
from day_model
left join model_unit on day_model.host_model = model_unit.model
left join measured_weight on day_model.host_model = measured_weight.model
