"""Reads LiteLLM's PostgreSQL table. Prompts, keys and error text never leave the database."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import stamina

from finops.common.errors import ConfigError, SourceError
from finops.config.sources import Gateway
from finops.engine.database import quote_name
from finops.sources.gateways.formats import Details
from finops.sources.gateways.postgres_address import libpq_address
from finops.sources.gateways.records import numbered
from finops.sources.http import secret_from_environment

if TYPE_CHECKING:
    import psycopg

_BATCH_ROWS = 50_000
_RECORDS = """
select json_build_object(
    'request_id', request_id, 'startTime', "startTime", 'status', status, 'cache_hit', cache_hit,
    'team_id', team_id, 'request_tags', request_tags, 'model', model, 'model_id', model_id, 'api_base', api_base,
    'prompt_tokens', prompt_tokens, 'completion_tokens', completion_tokens, 'spend', spend,
    'call_type', call_type, 'endTime', {ended}, 'user', {user},
    'metadata', json_build_object(
        'user_api_key_team_id', parsed -> 'user_api_key_team_id',
        'user_api_key_team_alias', parsed -> 'user_api_key_team_alias',
        'user_api_key_alias', {key_alias},
        'internal_call_origin', parsed -> 'internal_call_origin',
        'error_information', json_build_object('error_code', parsed -> 'error_information' -> 'error_code'),
        'usage_object', parsed -> 'usage_object',
        'additional_usage_values', parsed -> 'additional_usage_values'
    )
)::text
from {table},
    -- Without `offset 0` and the empty path, the server unpacks the whole of `metadata` anew for each field.
    lateral (select metadata #> '{{}}' as stored offset 0) as unpacked,
    lateral (
        select case
            when jsonb_typeof(stored) <> 'string' then stored
            when stored #>> '{{}}' like '{{%%' then (stored #>> '{{}}')::jsonb
        end as parsed offset 0
    ) as unwrapped
where "startTime" >= %s and "startTime" < %s
"""
# A user may have been granted only the columns that tokens need.
_MAY_READ_END = """
select bool_or(has_column_privilege(attrelid, attnum, 'select')) from pg_attribute
where attrelid = to_regclass(%s) and attname = 'endTime'
"""
# The column is quoted, since a bare `user` is the name that we logged in with.
_DETAILS = {
    "key_alias": "parsed -> 'user_api_key_alias'",
    "user": """coalesce(nullif("user", ''), parsed ->> 'user_api_key_user_id')""",
}


class SpendTable:
    def __init__(self, connection: "psycopg.Connection[Any]", table: str, details: Details) -> None:
        self._connection = connection
        self._table = table
        asked = {field: source if details.reads(field) else "null" for field, source in _DETAILS.items()}
        [(may_read_end,)] = connection.execute(_MAY_READ_END, [table.replace("%%", "%")])
        self._records = _RECORDS.format(table=table, ended='"endTime"' if may_read_end else "null", **asked)

    def has_rows_before(self, moment: datetime) -> bool:
        query = f'select 1 from {self._table} where "startTime" < %s limit 1'
        return self._connection.execute(query, [moment.replace(tzinfo=None)]).fetchone() is not None

    def records(self, start: datetime, end: datetime) -> Iterator[pa.Table]:
        # The column has no zone and holds UTC, so the bounds have none either.
        with self._connection.cursor(name="finops") as cursor:
            cursor.execute(self._records, [start.replace(tzinfo=None), end.replace(tzinfo=None)])
            while rows := cursor.fetchmany(_BATCH_ROWS):
                yield numbered(pa.array(next(zip(*rows, strict=True)), pa.large_string()), 1)


@contextmanager
def open_spend_table(gateway: Gateway, variable: str, place: str, details: Details) -> Iterator[SpendTable]:
    try:
        import psycopg
    except ImportError:
        raise ConfigError(
            f"{place}: database_url_env needs psycopg. Install finops with the extra `postgres`."
        ) from None
    try:
        with libpq_address(secret_from_environment(variable, place), f"{place}: the address in {variable}") as address:
            for attempt in stamina.retry_context(psycopg.OperationalError, gateway.retries + 1, None, wait_initial=0.5):
                with attempt:
                    connection = psycopg.connect(psycopg.conninfo.make_conninfo(address.server, **address.parameters))
        table = ".".join(map(quote_name, filter(None, [address.schema, "LiteLLM_SpendLogs"]))).replace("%", "%%")
        with connection:
            connection.read_only = True
            connection.execute("select set_config('statement_timeout', %s, true)", [f"{gateway.timeout_seconds:.0f}s"])
            yield SpendTable(connection, table, details)
    except psycopg.Error as error:
        raise SourceError(f"{place}: the database in {variable} {_fault(error)}.") from None


def _fault(error: "psycopg.Error") -> str:
    """The driver's messages can quote the address, and with it the password."""
    faults = {
        "42P01": "has no table LiteLLM_SpendLogs. Check the database and schema in the address",
        "42501": "may not be read. Grant the user SELECT on LiteLLM_SpendLogs",
        "57014": "took too long. Raise timeout_seconds",
    }
    if error.sqlstate in faults:
        return faults[error.sqlstate]
    if "does not support SSL" in str(error):
        return "offers no TLS, which the address asks for. Turn it on in the server, or write sslmode=disable"
    if "certificate" in str(error):
        return "cannot be read, as a certificate is missing or not trusted. Check the host, sslrootcert and sslidentity"
    return f"cannot be read ({type(error).__name__}). Check its address and password"
