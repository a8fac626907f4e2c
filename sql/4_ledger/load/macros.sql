-- Engines for prefill and decode have one capacity together, whatever they run on.
create macro split_hardware() as 'prefill and decode';
create macro counts_of(calls) as [calls.requests, calls.input_tokens, calls.cached_tokens, calls.output_tokens];
