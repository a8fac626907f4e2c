-- One row is a series of an inference engine. Without any, the rules for engines are not planned.
select series_id from series
where kind = 'inference'
