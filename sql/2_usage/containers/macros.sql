-- Older builds write an absent object as null, and the Parquet exporter as {}.
create macro is_empty(labels) as
case when strlen(labels) > 16 then false else coalesce(regexp_full_match(labels, 'null|\{\s*\}'), true) end;
-- Orders hours by their distance from one. Of two that are as near, the earlier comes first.
create macro nearness(hour_ms, to_hour_ms) as 2 * abs(hour_ms - to_hour_ms) + if(hour_ms > to_hour_ms, 1, 0);
