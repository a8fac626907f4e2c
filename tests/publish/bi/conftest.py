"""One synthetic estate and one PostgreSQL server for all tests of the copies for BI.

On each of 31 March (closed), 1 and 2 April, a box costs 144:

    research  a GPU (24), a quarter of the model's tokens (6); on 1 April a bill of 7     in science, below technology
    vision    a GPU (24), which is not busy in April                                      in science until 2 April
    rival     five cores (12), the other tokens (18); on 1 April a bill of 11             in services
    platform  the model's GPU, which its callers pay for
    __idle__  the rest (60)

`leaver` is in science only in March. It calls an API for 5 on 31 March, and a late log adds 2, booked on 1 April.
ODD calls it for 3 on 2 April.
"""

import uuid

import duckdb
import psycopg
import pytest

from finops.config.workspace import Workspace
from finops.publish.bi.postgres import publish_to_postgres
from tests.support import servers
from tests.support.bills import charge, deliver
from tests.support.estate import Estate
from tests.support.month_end import freeze, price
from tests.support.postgres import Database

MARCH, FIRST, SECOND = DAYS = "2026-03-31", "2026-04-01", "2026-04-02"
ODD = 'o\'dd "$__timeto()",\\n %s é'
ODD_ROLE = 'Odd "role"; %s'
ROLES = ["publisher", "finance", "science_bi", "vision_bi", ODD_ROLE, "stranger"]
TOTALS = {"research": 97, "vision": 72, "rival": 101, "platform": 0, "__idle__": 180, "leaver": 7, ODD: 3}


def organised(root):
    estate = Estate(root)

    def moves(day):
        return [{"from": "2026-01-01", "value": "science"}, {"from": day, "value": "services"}]

    directory = {
        "technology": {},
        "services": {},
        "science": {"parent": "technology", "budget_per_month": 50},
        "research": {"parent": "science"},
        "vision": {"parent": moves(SECOND), "budget_per_month": 40},
        "leaver": {"parent": moves(FIRST)},
        "rival": {"parent": "services", "budget_per_month": 10},
    }
    viewers = {"science_bi": "Science", "vision_bi": ["vision"], ODD_ROLE: ODD}
    estate.settings |= {
        "start": MARCH,
        "until": "2026-04-03",
        "teams": {"directory": directory},
        "dimensions": [{"name": "product", "label": "product"}],
        "external_models": [{"name": "api", "vendor": "Vendor", "requests": {"model_id": "ext"}}],
    }
    estate.serve(*DAYS)
    for day in DAYS:
        estate.pod("train", namespace="shared", gpus=1, team="research", labels={"product": "chat"}, day=day)
        estate.pod("rival-job", namespace="shared", cores=5, team="rival", labels={"product": "rival-app"}, day=day)
        estate.pod("notebook", gpus=1, team="vision", day=day)
        estate.request(day=day, team="research", tokens=(1000, 0))
        estate.request(day=day, team="rival", tokens=(3000, 0))
    for day in (FIRST, SECOND):
        estate.dcgm(0, pod="notebook", day=day, step=60)
    estate.request(day=MARCH, team="leaver", model_id="ext", spend=10)
    estate.request(day=SECOND, team=ODD, model_id="ext", spend=6)
    deliver(estate, charge(7, FIRST, tags={"team": "research"}), charge(11, FIRST, tags={"team": "rival"}))
    freeze(price(estate, *DAYS), accept_findings=True)
    estate.settings["postgres"] = {"url_env": "BI_DATABASE", "admins": "finance", "viewers": viewers, "retries": 0}
    estate.request(day=MARCH, team="leaver", model_id="ext", spend=4)
    estate.run(MARCH)
    # Three days are too few to find any.
    edit_warehouse(
        estate,
        f"""insert into anomalies (day, scope, name, cost, causes) values
            ('{FIRST}', 'team', 'research', 37, 'shared/train'), ('{FIRST}', 'team', 'rival', 41, 'shared/rival-job'),
            ('{FIRST}', 'model', 'research', 24, 'calls by rival')""",
    )
    return estate


def forget_the_late_log(estate):
    """As in a backup from just after the close, which has three of March's four requests."""
    (estate.root / f"data/inputs/days/{MARCH}.json").write_text('{"most_seen": {"gateway/g1": [1, 3]}}')


def edit_warehouse(estate, statements):
    with duckdb.connect(estate.root / "data/finops.duckdb") as connection:
        connection.execute(statements)


def publish(estate):
    estate.write()
    changes = publish_to_postgres(Workspace.open(estate.root))
    return sorted(changes.months), changes.written, changes.removed


def new_database(server, template="prepared"):
    name = f"test_{uuid.uuid4().hex}"
    with psycopg.connect(server, autocommit=True) as admin:
        admin.execute(f"create database {name} template {template}")
    return Database(server, name)


@pytest.fixture(scope="package")
def server():
    """The publisher owns an empty schema, and has no other right."""
    with servers.real_postgres() as address:
        with psycopg.connect(address, autocommit=True) as admin:
            for role in ROLES:
                admin.execute(psycopg.sql.SQL("create role {} login").format(psycopg.sql.Identifier(role)))
            admin.execute("create database prepared")
        Database(address, "prepared").sql("create schema finops authorization publisher")
        yield address


@pytest.fixture
def estate(built_once, tmp_path):
    return built_once(organised).copy_to(tmp_path / "estate")


@pytest.fixture(scope="package")
def published(server, built_once):
    """Shared, so only for reading."""
    database = new_database(server)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BI_DATABASE", database.address("publisher"))
        publish_to_postgres(Workspace.open(built_once(organised).root))
    return database


def in_use(database, monkeypatch):
    monkeypatch.setenv("BI_DATABASE", database.address("publisher"))
    yield database
    with psycopg.connect(database.server, autocommit=True) as admin:
        admin.execute(f"drop database {database.name} with (force)")


@pytest.fixture
def empty(server, monkeypatch):
    yield from in_use(new_database(server), monkeypatch)


@pytest.fixture
def database(published, monkeypatch):
    """A copy of the published one."""
    yield from in_use(new_database(published.server, published.name), monkeypatch)
