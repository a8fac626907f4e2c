"""Connects to PostgreSQL. No message quotes the address, which may hold a password."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import Any

import psycopg
import stamina
from psycopg.conninfo import conninfo_to_dict

from finops.common.errors import ConfigError, FinopsError
from finops.config.postgres import Postgres
from finops.engine.database import quote_name
from finops.sources.http import secret_from_environment
from finops.store.digests import fingerprint

_DEFAULTS = {"connect_timeout": "10", "keepalives_idle": "60", "application_name": "finops"}
# These are found by the driver's words, as it gives no code for a connection that was not made.
_REFUSALS = {
    "does not support SSL": "offers no TLS. Turn it on in the server, or lower sslmode in the address",
    "certificate": "has a certificate that is not trusted, or wants one. Check the host, sslrootcert and sslcert",
    "password": "refused the password. Check the user and the password in the address",
    "pg_hba.conf": "does not let this user in from here. Add a line to its pg_hba.conf",
    "does not exist": "has no such user or database. Check both in the address",
}


@dataclass(frozen=True)
class Database:
    connection: psycopg.Connection[tuple[Any, ...]]
    settings: Postgres

    @property
    def schema(self) -> str:
        return quote_name(self.settings.schema_name)

    def name_of(self, table: str) -> str:
        return f"{self.schema}.{table}"

    def execute(self, statement: str, *parameters: object) -> None:
        # Without parameters, the driver leaves a % in a name alone.
        self.connection.execute(statement, parameters or None)

    def rows(self, query: str, *parameters: object) -> list[tuple[Any, ...]]:
        return self.connection.execute(query, parameters or None).fetchall()

    def set(self, **settings: str) -> None:
        """Sets them for this transaction only, so that they also hold behind a connection pool."""
        for name, value in settings.items():
            self.execute("select pg_catalog.set_config(%s, %s, true)", name, value)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Opens a transaction whose settings do not depend on the defaults of the server or the user."""
        timeout = f"{self.settings.timeout_seconds}s"
        with self.connection.transaction():
            self.set(search_path="pg_catalog", timezone="UTC", datestyle="ISO", standard_conforming_strings="on")
            self.set(statement_timeout=timeout, lock_timeout="0", idle_in_transaction_session_timeout="1h")
            # The policies bind the publisher too. Their estimated cost would have every query compiled, to no gain.
            self.set(row_security="on", jit="off")
            yield

    @contextmanager
    def exclusive_transaction(self) -> Iterator[None]:
        """Opens a transaction in which nobody else publishes to the schema."""
        with self.transaction():
            self.execute("select pg_advisory_xact_lock(%s)", int(fingerprint("finops", self.schema)[:15], 16))
            yield


@contextmanager
def open_database(settings: Postgres) -> Iterator[Database]:
    place = f"postgres: the database in {settings.url_env}"
    with closing(_connect(settings, place)) as connection:
        # A publisher that waited for the advisory lock must see what the one before it has committed.
        connection.isolation_level = psycopg.IsolationLevel.READ_COMMITTED
        try:
            yield Database(connection, settings)
        except psycopg.Error as error:
            raise FinopsError(f"{place} {_fault(error)}. Its tables are whole, and so is the warehouse.") from None


def _connect(settings: Postgres, place: str) -> psycopg.Connection[tuple[Any, ...]]:
    address = secret_from_environment(settings.url_env, "postgres")
    try:
        given: dict[str, Any] = _DEFAULTS | conninfo_to_dict(address) | {"client_encoding": "utf8"}
        for attempt in stamina.retry_context(psycopg.OperationalError, settings.retries + 1, None, wait_initial=0.5):
            with attempt:
                connection = psycopg.connect(autocommit=True, prepare_threshold=None, **given)
    except (psycopg.ProgrammingError, UnicodeError):
        raise ConfigError(
            f"postgres: {settings.url_env} holds no address that libpq can read. Write it as "
            "postgresql://user:password@host:5432/database, with signs in the password as %40 and the like."
        ) from None
    except psycopg.Error as error:
        known = (fault for said, fault in _REFUSALS.items() if said in str(error))
        raise FinopsError(f"{place} {next(known, 'cannot be reached. Check the server, host and port')}.") from None
    return connection


def _fault(error: psycopg.Error) -> str:
    if isinstance(error, psycopg.errors.LockNotAvailable | psycopg.errors.DeadlockDetected):
        return "has a table that must be altered, and is in use. End the long transactions that have read it"
    if isinstance(error, psycopg.errors.QueryCanceled):
        return "took too long, or another publisher or a lock kept it waiting. Try again, or raise timeout_seconds"
    # The server's own words are about our statements, whereas the driver's are about the connection.
    if said := error.diag.message_primary:
        return f"answered: {said}. Mend that, and run `finops export --to postgres`"
    return "broke the connection off. Check the server, and run `finops export --to postgres`"
