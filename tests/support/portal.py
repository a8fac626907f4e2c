"""An estate with departments and secrets, the portal on loopback, and a crawler."""

import contextlib
import html
import io
import re
import threading
from urllib.parse import parse_qsl, urlsplit

import httpx
import openpyxl

from finops.config.workspace import Workspace
from finops.portal.server import listening, server_for
from tests.support.estate import BOX, Estate
from tests.support.month_end import done
from tests.support.servers import wait_until

DAYS = ["2026-03-30", "2026-03-31", "2026-04-01", "2026-04-02"]
HOSTILE = "=<script>'\"&;--/é"
SECRETS = ("zebra", "platform", "serving/", "77.77", "155.54", "31,337", "31337", "__idle__", "Idle, not spread")


def organisation(root):
    """Two days of a closed March and two of April. A day costs:

    ant, in ai, in tech: 48 for `train`, of which 36 is unused, and 18 for three quarters of the tokens of `llm`.
    bee, in ai until 2 April: 24 in March, and 48 in April.
    zebra: 24 in the namespace that it shares with ant, 6 for `llm`, and 77.77 for an API.
    The team with a hostile name: 1 in March, and nothing in April.
    A late log adds 5 to ant's March, which April books.
    """
    estate = Estate(root)
    estate.hardware["classes"]["zebra-rig"] = BOX
    estate.nodes += ["c1,n2,box,lab,2026-01-01,,,", "c1,zebra-node,zebra-rig,lab,2026-01-01,,,"]
    moves = [{"from": "2026-01-01", "value": "ai"}, {"from": "2026-04-02", "value": None}]
    estate.settings |= {"start": DAYS[0], "until": "2026-04-03", "dimensions": ["product"]}
    estate.settings["portal"] = {"proxy": {}, "admins": ["finance"]}
    estate.settings["teams"] = {
        "directory": {
            "tech": {"viewers": "cto@example.com", "budget_per_year": 9000},
            "ai": {"parent": "tech", "viewers": ["ai-heads"], "budget_per_month": 500},
            "ant": {"parent": "ai", "viewers": ["ant-leads"], "budget_per_month": 100},
            "bee": {"parent": moves, "viewers": ["bee-leads"], "budget_per_month": 200},
            "zebra": {"viewers": ["group:zebra-leads"], "budget_per_month": 31337},
            HOSTILE: {"viewers": ["odd"]},
        }
    }
    estate.settings["external_models"] = [
        {"name": name, "vendor": "Vendor", "requests": {"model_id": name}} for name in ("api", "zebra-api")
    ]
    estate.serve(*DAYS)
    for day in DAYS:
        estate.pod("train", namespace="shared", gpus=2, team="ant", labels={"product": "chat"}, day=day)
        for card in (0, 1):
            estate.dcgm(0.25, pod="train", labels={"exported_namespace": "shared"}, card=card, day=day, step=120)
        estate.pod("hive", node="n2", gpus=1 if day < "2026-04" else 2, team="bee", day=day)
        secret = {"team": "zebra", "labels": {"product": "zebra-product"}, "node": "zebra-node", "day": day}
        estate.pod("zebra-job", namespace="shared", gpus=1, **secret)
        estate.dcgm(0, pod="zebra-job", labels={"exported_namespace": "shared"}, node="zebra-node", day=day, step=120)
        if day < "2026-04":
            estate.pod(HOSTILE, namespace="odd", gpus=1, hours=[0], team=HOSTILE, day=day)
        gateway = {"day": day, "gateway": "zebra-gateway"}
        estate.request(team="ant", tokens=(3_000_000, 0), **gateway)
        estate.request(team="zebra", tokens=(1_000_000, 0), **gateway)
        estate.request(team="zebra", model_id="zebra-api", spend=155.54, **gateway)
    done(estate.run(*DAYS, depth="settled"), "close", "2026-03", "--accept-findings")
    estate.request(team="ant", model_id="api", spend=10, day=DAYS[1], gateway="zebra-gateway")
    return estate.run(DAYS[1])


@contextlib.contextmanager
def serving_portal(root, port=0):
    workspace = Workspace.open(root)
    server = server_for(workspace)
    with listening(workspace, "127.0.0.1", port) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            wait_until(lambda: server.started, "the portal", pause=0.01)
            yield url
        finally:
            server.should_exit = True
            thread.join()


def viewer(url, *groups, user="someone", source=None):
    """A client that stands in for the proxy."""
    headers = {"X-Forwarded-User": user, "X-Forwarded-Groups": ",".join(groups)} if user else {}
    transport = httpx.HTTPTransport(local_address=source, verify=False)
    return httpx.Client(base_url=url, headers=headers, transport=transport, timeout=60)


def costs(client, query, column="total_cost"):
    """/api/cost as a dictionary by its keys."""
    answer = client.get(f"/api/cost?{query}")
    assert answer.status_code == 200, answer.text
    keys = dict(parse_qsl(query)).get("by", "team").split(",")
    return {"/".join(row[key] for key in keys): round(row[column], 6) for row in answer.json()["rows"]}


def text_of(response):
    if not response.url.path.endswith(".xlsx"):
        return html.unescape(response.text)
    return repr([list(sheet.values) for sheet in openpyxl.load_workbook(io.BytesIO(response.content))])


def crawl(client, starts):
    """Each page's text by its address. Of links that differ only in their names or their order, one is followed."""
    pages, waiting, kinds = {}, list(starts), set()
    for address in waiting:
        response = client.get(address)
        assert response.status_code == 200, (address, response.text[-600:])
        pages[address] = text_of(response)
        for link in map(html.unescape, re.findall(r'href="(/[^"#]*)', response.text)):
            asked = parse_qsl(urlsplit(link).query)
            is_leaf = link.startswith(("/download", "/api")) or "sort=" in link
            shape = [name for name, _ in asked if name == "sort" or not is_leaf]
            if (kind := (urlsplit(link).path, dict(asked).get("table"), *sorted(shape))) not in kinds:
                kinds.add(kind)
                waiting.append(link)
    return pages
