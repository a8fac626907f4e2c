"""The manual's links lead somewhere, and its examples are right."""

import re
from typing import get_args

import pytest
import yaml
from pydantic import BaseModel

from finops import reference
from finops.config.settings import Settings
from tests.conftest import ROOT
from tests.support.estate import near
from tests.support.kubernetes import scraped_node, scraped_pod

DOCS = ROOT / "docs"
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("[!.]*/README.md")), *sorted(DOCS.glob("*/**/*.md"))]


def headings(page, level="#+"):
    outside_code = re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.S)
    return re.findall(rf"^{level} (.*)", outside_code, re.M)


def anchors(page):
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings(page)}


def links(page):
    """Gives the file and the anchor of each link within the repository."""
    found = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8"))
    return [((page.parent / target).resolve() if target else page, anchor) for target, anchor in found]


def keys_of(annotation):
    """Gives every key that a pydantic model takes, at any depth."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        for name, field in annotation.model_fields.items():
            yield field.alias or name
            yield from keys_of(field.annotation)
    for inner in get_args(annotation):
        yield from keys_of(inner)


def test_the_reference_pages_are_current():
    for name, text in reference.pages().items():
        assert (DOCS / "reference" / name).read_text("utf-8") == text, "run `make docs`"


def test_every_link_and_every_path_of_the_code_exists():
    broken = []
    for page in PAGES:
        for path, anchor in links(page):
            if not path.exists() or (anchor and anchor not in anchors(path)):
                broken.append((page.name, path, anchor))
        paths = re.findall(r"`((?:finops|sql|tests|pipelines)/[\w./]*)`", page.read_text("utf-8"))
        broken += [(page.name, path) for path in paths if not (ROOT / path).exists()]
    assert broken == []


def test_the_index_lists_every_page():
    assert set(DOCS.glob("*/**/*.md")) <= {path for path, _ in links(DOCS / "README.md")}


def test_the_sources_have_the_same_sections():
    for page in set(DOCS.glob("sources/*.md")) - {DOCS / "sources/connecting.md"}:
        assert headings(page, "##") == ["Set it up", "Settings", "How it is read", "When data is missing", "Limits"], (
            page
        )


def test_the_manual_names_every_setting():
    words = set(re.findall(r"\w+", " ".join(page.read_text("utf-8") for page in DOCS.glob("*/**/*.md"))))
    assert set(keys_of(Settings)) - words == set()


@pytest.mark.on_demand
def test_the_settings_and_prices_of_getting_started(estate):
    blocks = re.findall(r"```yaml\n(.*?)```", (DOCS / "start/getting-started.md").read_text("utf-8"), re.S)
    hardware, rules, tokens = map(yaml.safe_load, blocks)
    estate.hardware |= hardware
    estate.nodes = ["c1,n1,h100-80gb-hbm3-8x,main,2026-01-01,,,"]
    estate.settings |= rules | tokens
    estate.settings["gateways"] = [{"name": "main", "format": "litellm", "files": "in/main/{date}.jsonl"}]
    scraped_node(estate, capacity={"nvidia.com/gpu": 8})
    scraped_pod(estate, "inference", gpus=1, team="platform", labels={"app.kubernetes.io/name": "llama-70b"})
    estate.request(gateway="main", team="search", model_id="llama-a")
    # The cards are 90 % of the capex, so one of the eight costs 225.20 * 0.9 / 8.
    assert estate.run().teams() == near({"search": 25.335, "__idle__": 225.20 - 25.335})


@pytest.mark.on_demand
def test_the_one_euro(estate):
    scraped_node(estate)
    scraped_pod(estate, "train", gpus=1, team="research", hours=(9, 10))
    estate.run()
    steps = {
        "select (ended_ms - started_ms) / 3600000 from kube_pod": 1,
        "select running_hours, devices from container": (1, {"nvidia_com_gpu": 1}),
        "select card_hours from gpu_container": 1,
        "select held from pod_holding": 1,
        "select depreciation_cost from node_capital": 144,
        "select cost, unit_price from node_price where resource = 'gpu'": (96, 1),
        "select team, cost from holding": ("research", 1),
        "select sum(cost) from spare_capacity": 143,
        "select direct_cost from team_cost where team = 'research'": 1,
        "select EffectiveCost, PricingQuantity, x_RowKind from focus where x_Team = 'research'": (1, 1, "Allocated"),
    }
    assert {query: estate.one(query) for query in steps} == steps
