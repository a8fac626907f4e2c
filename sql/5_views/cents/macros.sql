-- Rounds money to whole cents, in exact decimals. A cent is the currency's minor unit, which `money_unit` has:
--
--     select team, namespace, whole_cents(cost, team_amount, unit, team, namespace) as amount
--     from namespace_line cross join money_unit
--
-- What is rounded has four places in every currency, so Python quantizes it before it writes it as text.

-- In ISO 4217, the minor unit of these currencies is not a hundredth.
create macro minor_unit_of(currency) as
case
    when currency in ('BIF', 'CLP', 'DJF', 'GNF', 'ISK', 'JPY', 'KMF', 'KRW', 'PYG', 'RWF', 'UGX', 'UYI') then 1
    when currency in ('VND', 'VUV', 'XAF', 'XOF', 'XPF') then 1
    when currency in ('BHD', 'IQD', 'JOD', 'KWD', 'LYD', 'OMR', 'TND') then 0.001
    when currency in ('CLF', 'UYW') then 0.0001
    else 0.01
end;

create macro in_full(amount) as cast(amount as decimal(38, 18));
create macro as_cents(amount) as cast(amount as decimal(24, 4));
-- DuckDB's remainder has the sign of the amount. This one is never negative.
create macro odd_part(amount, unit) as (in_full(amount) % unit + unit) % unit;
create macro floor_cents(amount, unit) as as_cents(in_full(amount) - odd_part(amount, unit));
-- Half a cent is rounded away from zero.
create macro cents(amount, unit) as
as_cents(sign(amount) * floor_cents(abs(in_full(amount)) + in_full(unit * 0.5), unit));

-- Spare cents are dealt out in turn from the first place on, and missing ones are taken back from the last place on.
create macro dealt_cents(spare, place, places) as cast(ceil((spare - place + 1) / places) as bigint);
create macro cents_in(amount, unit) as cast((amount - amount % unit) / unit as bigint);

-- A row's amount, rounded so that the rows with the same `family` add up to `total`. If that is null, they add up to
-- their own rounded sum. The largest remainders get the spare cents, and of equal ones the lowest `tie_break` does.
-- For several keys pass `(a, b)`, and for a single family `true`. A null amount counts as 0.
-- This is a window function: it sees the rows that `where` leaves, and it can take an aggregate but no other window.
create macro whole_cents(amount, total, unit, family, tie_break) as
as_cents(
    floor_cents(coalesce(amount, 0), unit) + unit * dealt_cents(
        round((
            coalesce(in_full(total), cents(sum(in_full(coalesce(amount, 0))) over (partition by family), unit))
            - sum(floor_cents(coalesce(amount, 0), unit)) over (partition by family)
        ) / unit),
        row_number() over (partition by family order by odd_part(coalesce(amount, 0), unit) desc, tie_break),
        count(*) over (partition by family)
    )
);

-- The share of an amount that `part` has of `whole`, where all three are in whole cents. It divides integers, as the
-- error of a double would decide between equal remainders.
create macro quotient(dividend, divisor, unit) as
cast(dividend // divisor as decimal(18, 0)) * unit
+ cast(dividend % divisor * 100000000000000 // divisor as decimal(15, 0)) * 0.00000000000001 * unit;
create macro exact_share(amount, part, whole, unit) as
quotient(cast(cents_in(amount, unit) as hugeint) * cents_in(part, unit), cents_in(whole, unit), unit);
