-- Engines for prefill and decode have one capacity together, whatever they run on.
create macro split_hardware() as 'prefill and decode';
