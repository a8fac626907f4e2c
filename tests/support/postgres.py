"""A database on a real PostgreSQL server, as each of its roles sees it."""

import contextlib

import psycopg
import pytest
from psycopg.conninfo import make_conninfo
from psycopg.rows import dict_row

from finops.config.workspace import Workspace
from finops.publish.bi.postgres import publish_to_postgres
from tests.support.servers import real_postgres


class Database:
    def __init__(self, server, name):
        self.server, self.name = server, name

    def address(self, role):
        return make_conninfo(self.server, user=role, dbname=self.name)

    def connect(self, role="admin", **options):
        return psycopg.connect(self.address(role), **options)

    def sql(self, statement, role="admin"):
        with self.connect(role) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description is not None else None

    def teams(self, role="finance"):
        return dict(self.sql("select team, sum(total_cost)::float from finops.team_cost group by 1", role))

    def rows(self, query, role="admin"):
        with self.connect(role, row_factory=dict_row) as connection:
            return connection.execute(query).fetchall()


@contextlib.contextmanager
def published_to_postgres(estate, members):
    """Starts a server with the roles of the estate's settings, and with `members`, each in the roles given for it."""
    workspace = Workspace.open(estate.root)
    with real_postgres() as server, pytest.MonkeyPatch.context() as patch:
        database, settings = Database(server, "postgres"), workspace.settings.postgres
        statements = [f'create role "{role}" login' for role in ("publisher", *settings.roles)]
        statements += [f'create role "{name}" login in role {", ".join(roles)}' for name, roles in members.items()]
        database.sql(";".join([*statements, "create schema finops authorization publisher"]))
        patch.setenv(settings.url_env, database.address("publisher"))
        publish_to_postgres(workspace)
        yield database
