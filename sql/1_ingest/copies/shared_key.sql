-- One row is a key that several of the day's records have.
-- It is a table of its own, so that the planner knows how few these are.
select request_key from day_request
group by request_key
having count(*) > 1
