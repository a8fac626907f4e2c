-- This table stays empty, and its query is not planned, if no request of the day is stored yet.

create table unreplaced_request (
    request_key ubigint,
    copy_ms bigint
);
