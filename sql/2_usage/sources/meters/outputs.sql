-- This table stays empty, and its query is not planned, on a day without readings.

create table meter_reading (
    service varchar,
    name varchar,
    unit varchar,
    quantity double,
    hours_seen integer
);
