-- Advice never rounds a figure to 0, which would read as nothing at all.
create macro percent_text(share) as if(share < 0.01, 'under 1 %', printf('%.0f %%', 100 * share));
create macro count_text(number, noun) as format('{} {}{}', number, noun, if(number = 1, '', 's'));
create macro duration_text(minutes) as
if(minutes < 60, count_text(cast(ceil(minutes) as integer), 'minute'), printf('%.1f hours', minutes / 60));
create macro memory_text(gib) as printf('With %.1f GiB a card at most', greatest(gib, 0.1));
