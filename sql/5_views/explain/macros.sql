-- A price as a whole number, whose sums do not vary with thread order.
create macro millionths(cost, hours) as cast(cast(cost as double) / cast(hours as double) * 1e6 as bigint);
