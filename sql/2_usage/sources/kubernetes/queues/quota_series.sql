-- One row is a series of the quota or the use of a queue of Kueue, Volcano or KAI.
select * from series
where kind in ('nominal_quota', 'quota_used')
