-- This table stays empty, and its query is not planned, if no two records of the day share a key.

create table repeated_request (
    row_id bigint,
    input_tokens bigint,
    output_tokens bigint,
    spend double,
    number bigint,
    reuses_id boolean,
    requests bigint,
    is_copy boolean,
    is_uncertain boolean
);
