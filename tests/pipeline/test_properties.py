"""Promises that hold on any estate. The estates are random, from fixed seeds."""

import copy
import os
from datetime import date
from decimal import Decimal
from random import Random

import pytest

from tests.support.bills import charge, deliver
from tests.support.capacity import node_health, pod_life
from tests.support.engines import Engine, call
from tests.support.estate import Estate, near
from tests.support.meters import add_lustre, report
from tests.support.rented import rent

pytestmark = pytest.mark.usefixtures("late_clock")

DAYS = ["2028-02-28", "2028-02-29", "2028-03-01"]
TEAMS = ["a", "b", "c", None]


def add_chargeback(estate, random, capital):
    """Besides the cost of capital, it adds a shared asset of 10 a day and a licence of 50 a GPU and month."""
    by = random.choice(["node", "power", "gpus", "capex"])
    asset = {"site": "lab", "in_service": "2028-01-01", "depreciation_years": 2, "capex": {"all": 7300}, "by": by}
    estate.hardware |= {"cost_of_capital": capital, "assets": {"switch": asset}}
    estate.hardware["classes"]["box"]["opex_per_month"] = {"licence": {"amount": 50, "per": "gpu"}}
    estate.settings["rate_card"] = [
        {"class": "box", "from": day} | {one: round(random.uniform(0, 2), 4) for one in resources}
        for day in random.sample(DAYS, random.randrange(3))
        for resources in [random.sample(["gpu", "cpu", "ram"], random.randint(1, 3))]
    ]
    estate.settings["rate_card"] += [{"class": "box", "gpu": 0.123, "labels": {"customer": "u"}}] * bool(capital)
    estate.settings["reservations"] = [
        {"team": random.choice("abz"), "class": "box", "gpus": random.choice([0.5, 3, 7]), "from": random.choice(DAYS)}
        | random.choice([{}, {"cluster": "c1"}, {"cluster": "c2"}])
        for _ in range(random.randrange(5))
    ]
    customer = {"name": "customer", "label": "customer", "gateway_tag": "customer:", "bill_tag": "customer"}
    customer["max_values"] = random.randint(2, 6)
    estate.settings["dimensions"] = random.choice([[], ["product"], [customer, "product"], ["product", customer]])
    parents = [{"from": day, "value": random.choice(["b", "top", None])} for day in DAYS]
    estate.settings["teams"] = {
        "aliases": random.choice([{}, {"c": "old", "old": {"team": "a", "from": DAYS[1]}}]),
        "directory": {"top": {"budget_per_year": 10**5}, "b": {"parent": "top"}, "a": {"parent": parents}},
    }


def add_outages_and_waits(estate, random):
    """Some of the pods fail and are refunded, and some have the rate of a service level."""
    estate.settings["policy"]["waive"] = random.choice([[], ["preempted"], ["preempted"]])
    estate.heartbeat(*DAYS)
    for day in DAYS:
        spans = [sorted(random.uniform(0, 24) for _ in range(2)) for _ in range(3)]
        node_health(estate, "n1", not_ready=spans[0], offers=lambda hour: 4 - (hour > 20), day=day)
        node_health(estate, "n2", cordoned=spans[1], day=day)
        pod_life(estate, f"waits-{day}", "b", random.randint(1, 5), created=spans[2][0], gone=spans[2][1], day=day)
        add = pod_life(estate, f"evicted-{day}", "a", 1, created=0, ran=(1, 3), gone=4, phase="Failed", day=day)
        add("kube_pod_status_reason", 1, (3, 4), reason="Evicted")
        estate.pod(f"evicted-{day}", namespace="a", team="a", gpus=1, cores=1, hours=[1, 2], day=day)


def add_other_units(estate, random):
    """Each unit has a model, some of whose calls lack their quantity. `llm` gets an engine that shows a weight."""
    for unit in (None, "audio_seconds", "images", "duration", "requests"):
        name = f"media-{unit}"
        estate.settings["models"].append(
            {"name": name, "pods": {"workload": name}, "requests": {"model_id": name}, "unit": unit}
        )
        for day in DAYS:
            estate.pod(name, cores=random.uniform(0.1, 1), team=random.choice(TEAMS), day=day)
            for _ in range(random.choice([0, 5]) if day == DAYS[1] else 5):
                usage = random.choice([None, *[{"seconds": random.uniform(0.1, 900), "output_image_count": 3}] * 4])
                tags = random.sample(["customer:u", "customer:x", "other"], random.randrange(3))
                details = {"lasted": random.uniform(0, 40), "usage": usage, "request_tags": tags}
                call(estate, random.choice(TEAMS), model_id=name, day=day, **details)
    estate.settings["models"][0]["weights"] = random.choice(["measured", {}])
    engine = Engine(estate, day=DAYS[0]).gauges(running=random.randint(1, 9), waiting=0)
    most = {"input": 10**8, "output": 10**6, "prefill": 900, "decode": 9000}
    engine.counts(**{name: [random.randrange(1, limit) for _ in range(24)] for name, limit in most.items()})


def add_bills(estate, random, owed, estimates):
    """A cloud bill in dollars that lacks a day, and covers the external model and a node rented for 40 an hour."""
    rent(estate)
    covers = [{"models": "api", "rows": {"service": "LLM"}}, {"rented": "burst", "rows": {"resource": "i-*"}}]
    cost, exclude_tax, rows = random.choice(["effective", "billed"]), random.random() < 0.5, []
    lacking = random.choice(DAYS[:2])
    for day in DAYS:
        hours = range(first := random.randrange(20), first + random.randint(1, 3))
        if day == lacking:
            # The day costs too much to have been billed on another.
            hours = range(24)
            estate.request(day=day, team="a", model_id="ext", spend=1000)
            owed[day] += 500
        estate.pod("burst", node="burst-1", day=day, hours=hours, gpus=random.randint(1, 8), team=random.choice(TEAMS))
        if day == lacking:
            owed[day] += 40 * len(hours)
            continue
        # Covered cost is billed in full, whatever was estimated.
        owed[day] -= estimates[day]
        kinds = [{"service": "LLM"}, {"ResourceId": "i-1"}, {}, {}, {"CommitmentDiscountStatus": "Unused"}]
        for cells in [*kinds, *({"ChargeCategory": one} for one in ("Tax", "Credit", "Purchase"))]:
            billed, effective = (round(random.uniform(-20, 200), 9) for _ in range(2))
            tags = {"team": random.choice(TEAMS), "customer": random.choice("uz")}
            rows.append(charge(billed, day, EffectiveCost=effective, BillingCurrency="USD", tags=tags, **cells))
            if not (exclude_tax and cells.get("ChargeCategory") == "Tax"):
                owed[day] += 0.5 * (billed if cost == "billed" else effective)
    difference = random.choice(["proportional", "proportional", "unowned"])
    deliver(estate, *rows, covers=covers, cost=cost, exclude_tax=exclude_tax, difference=difference)


def add_meters(estate, random, owed):
    """Two services cost 100 and 7 a day. One has a capacity, and some days have no readings."""
    add_lustre(estate, opex_per_year={"lease": 36600})
    seats = {"site": "lab", "in_service": DAYS[0], "unit": "seats", "opex_per_year": {"licence": 7 * 366}}
    estate.hardware["services"]["seats"] = seats
    estate.settings["meters"].append({"service": "seats", "files": "seats/{date}.csv"})
    for day in DAYS:
        owed[day] += 107
        if random.random() < 0.8:
            report(estate, day, **{team or "": f"{random.uniform(0, 25):.7f}" for team in TEAMS})
        size = 10 ** random.randrange(16)
        rows = [f"{team},{random.randrange(size)}" for team in random.sample("abcz", random.randrange(5))]
        estate.put(f"seats/{day}.csv", "\n".join(["team,quantity", *rows]))


def random_estate(root, seed, depth="settled"):
    """Returns the estate, and what each day must add up to."""
    random, estate = Random(seed), Estate(root, depth)
    estate.add_cluster("c2")
    capex, kw, opex, staff, tariff = (random.uniform(1, 10) * scale for scale in (10**4, 1, 1000, 10**4, 0.02))
    estate.hardware["classes"]["box"].update(capex={"gpus": f"{capex} USD", "rest": 977}, split=None, power_kw=kw)
    estate.hardware["classes"]["box"].update(depreciation_years=3, opex_per_year={"support": opex})
    estate.hardware["sites"]["lab"].update(pue=1.3, energy_price_kwh=tariff, shared_opex_per_year={"staff": staff})
    starts = {
        (cluster, node): random.choice(["2024-01-01", "2025-03-01", "2027-01-01"])
        for cluster in ("c1", "c2")
        for node in ("n1", "n2")
    }
    estate.nodes = [f"{cluster},{node},box,lab,{start},,," for (cluster, node), start in starts.items()]
    estate.node_labels["n2"] = {"nvidia_com_gpu_replicas": "3", "nvidia_com_gpu_product": "L4-SHARED"}
    estate.settings["external_models"] = [{"name": "api", "requests": {"model_id": "ext"}}]
    estate.settings["policy"] = {
        "idle": random.choice(["separate", "proportional", "proportional", {"owner": "a"}]),
        "idle_scope": random.choice(["estate", "cluster", "resource"]),
        "rate": random.choice(["node", "class"]),
        "shared": [
            {
                "name": "p",
                "pods": {"namespace": "system"},
                "split": random.choice(["proportional", "even", {"a": 1, "z": 2}]),
            }
        ],
    }
    add_outages_and_waits(estate, Random(seed))
    estate.serve(DAYS[0], price_per_1m_weighted_tokens=random.choice([None, None, 0.37]))
    add_other_units(estate, Random(seed))
    owed, capital = {}, random.choice([0, 0.08]) if seed else 0.08
    add_chargeback(estate, random, capital)
    estimates = dict.fromkeys(DAYS, 0)
    for day in DAYS:
        ages = [(date.fromisoformat(day) - date.fromisoformat(start)).days for start in starts.values()]
        owed[day] = sum((capex * 0.5 + 977) / 1095 for age in ages if age < 1095) + staff / 366
        owed[day] += 4 * (kw * 1.3 * tariff * 24 + opex / 366)
        book_value = sum((capex * 0.5 + 977) * max(1 - age / 1095, 0) for age in ages)
        book_value += 7300 * (1 - (date.fromisoformat(day) - date(2028, 1, 1)).days / 730)
        owed[day] += 7300 / 730 + 4 * 4 * 50 / (29 if day < "2028-03" else 31) + book_value * capital / 366
        for number in range(12):
            cluster, first = ("c1", "c2")[number % 2], random.randrange(20)
            where = {"day": day, "cluster": cluster, "node": random.choice(["n1", "n2"])}
            held = {"gpus": random.randrange(4), "cores": random.uniform(0, 8), "ram": random.uniform(0, 70)}
            when = {"hours": range(first, random.randint(first + 1, 24)), "minutes": (random.randrange(30), 60)}
            namespace = random.choice(["system", "serving", f"pod-{number}"])
            estate.pod(
                f"pod-{number}",
                namespace=namespace,
                team=random.choice(TEAMS),
                labels=random.choice([{}, {"customer": random.choice("uvw")}, {"product": "p", "customer": "u"}]),
                cores_used=random.uniform(0, 9),
                **where,
                **held,
                **when,
            )
            estate.dcgm(random.random(), pod=f"pod-{number}", card=number, step=300, hours=(first, 22), **where)
        for _ in range(random.choice([0, 20, 20])):
            model_id, spend = random.choice(["llm-1", "llm-1", "ext", "unknown"]), round(random.random(), 7)
            tokens = random.randrange(10**9), random.randrange(10**7)
            estate.request(
                day=day,
                team=random.choice(TEAMS),
                model_id=model_id,
                tokens=tokens,
                cached=tokens[0] // 3,
                spend=spend,
                request_tags=random.sample(["customer:u", "customer:x", "customer:y", "other"], random.randrange(3)),
            )
            estimates[day] += 0.5 * spend * (model_id == "ext")
        owed[day] += estimates[day]
    add_meters(estate, Random(seed), owed)
    if seed % 5 != 4:
        add_bills(estate, random, owed, estimates)
    return estate, owed


@pytest.mark.parametrize("seed", range(int(os.environ.get("ESTATES", 5))))
def test_money_is_conserved(tmp_path, seed):
    estate, owed = random_estate(tmp_path, seed, "published" if seed < 1 else "settled")
    assert dict(estate.run(*DAYS).sql("select day, sum(total_cost) from team_cost group by 1")) == near(owed)
    teams = dict(estate.exact("select team, sum(total_cost) from team_cost group by 1"))
    assert dict(estate.exact("select team, sum(total_cost) from namespace_cost group by 1")) == teams
    assert dict(estate.exact("select x_Team, sum(EffectiveCost) from focus group by 1")) == teams
    [(tokens, direct)] = estate.exact(
        "select sum(self_hosted_token_cost + external_token_cost), sum(direct_cost + service_cost) from team_cost"
    )
    assert estate.exact("select coalesce(sum(cost), 0) from token_cost") == [(tokens,)]
    assert estate.exact("select sum(cost) from node_price") == [(direct,)]
    by_model = "select model, sum({}) as cost from {} group by 1 having sum({}) > 0 order by 1"
    assert estate.exact(by_model.format("cost", "model_load", "cost")) == estate.exact(
        by_model.format("serving_cost", "model_cost where hosting = 'self_hosted'", "serving_cost")
    )
    assert estate.one("select count(distinct unit) from token_cost where cost > 0 and unit <> 'tokens'") == 4
    by_class = "select day, cluster, node_class, sum({}), sum(cost) from {} group by all order by all"
    gpus = by_class.format("capacity_hours", "node_price where resource = 'gpu'")
    assert estate.exact(by_class.format("gpu_hours", "gpu_time")) == estate.exact(gpus)
    assert estate.one("select min(gpu_hours) >= 0 and sum(gpu_hours) filter (state = 'down') > 0 from gpu_time")
    unheld = "select sum(gpu_hours) from gpu_time where state in ('down', 'stranded', 'free')"
    assert estate.exact(unheld) == estate.exact(
        "select sum(hours) from idle_cost where kind = 'unallocated' and resource = 'gpu'"
    )
    held = "select day, team, sum({}) as held from {} group by all having held > 0 order by all"
    assert estate.exact(held.format("gpu_hours", "job_cost")) == estate.exact(
        held.format("hours", "workload_cost where resource = 'gpu'")
    )
    daily = estate.exact("select day, team, total_cost from team_cost order by all")
    assert estate.exact("select day, team, sum(cost) from tagged_cost group by all order by all") == daily
    roots = "rollup_cost anti join (from team_tree where depth > 0) using (day, team)"
    assert dict(estate.sql(f"select day, sum(total_cost) from {roots} group by 1")) == near(owed)
    assert estate.exact("select sum(reservation_cost) from team_cost") == [(0,)]
    # No more is reserved than was free, and the export has the same customers as the table.
    free = "select day, sum(hours) as hours from idle_cost where kind = 'unallocated' and resource = 'gpu' group by 1"
    taken = "select day, sum(quantity) as hours from ledger where kind = 'Reservation' group by 1"
    assert estate.sql(f"from ({taken}) as t join ({free}) as f using (day) where t.hours > f.hours + 1e-5") == []
    exported = "select coalesce(Tags, AllocatedTags) ->> 'customer' as name, sum(EffectiveCost) from focus"
    tagged = "select tags['customer'] as name, sum(cost) from tagged_cost"
    assert estate.exact(f"{exported} where name <> '__none__' group by 1 order by 1") == estate.exact(
        f"{tagged} where name <> '__none__' group by 1 order by 1"
    )
    parts = "used_hours, unused_hours, unmeasured_hours"
    assert estate.exact(f"select bool_and(list_sum([{parts}]) = hours), min(least({parts})) from workload_cost") == [
        (True, Decimal(0))
    ]


@pytest.mark.parametrize("seed", range(100, 102))
def test_the_order_of_runs_does_not_matter(tmp_path, seed):
    at_once, _ = random_estate(tmp_path / "at once", seed)
    piecemeal, _ = random_estate(tmp_path / "piecemeal", seed)
    random = Random(seed)
    final = copy.deepcopy((piecemeal.hardware, piecemeal.settings, piecemeal.logs))
    # First with a wrong price, another policy, and half of the logs and of the bill.
    piecemeal.hardware["sites"]["lab"]["pue"] = 2
    piecemeal.settings["policy"] = {}
    for rows in piecemeal.logs.values():
        del rows[::2]
    bill = piecemeal.root / "bills/cloud/bill.csv"
    delivered = bill.read_bytes()
    bill.write_bytes(b"".join(delivered.splitlines(keepends=True)[::2]))
    piecemeal.run(*random.sample(DAYS, 2))
    bill.write_bytes(delivered)
    piecemeal.hardware, piecemeal.settings, piecemeal.logs = final
    for rows in piecemeal.logs.values():
        random.shuffle(rows)
    for day in random.sample(DAYS, 3):
        piecemeal.run(day)
    piecemeal.run(random.choice(DAYS), depth="published")
    assert piecemeal.tables() == at_once.run(*DAYS, depth="published").tables()
    for path in at_once.root.glob("focus_exports/**/focus.csv"):
        assert (piecemeal.root / path.relative_to(at_once.root)).read_bytes() == path.read_bytes()


@pytest.mark.settled
def test_a_changed_price_reaches_days_that_are_not_run_again(estate):
    estate.heartbeat("2026-03-02", "2026-04-02")
    estate.run("2026-03-02").hardware["classes"]["box"]["depreciation_years"] = 20
    assert dict(estate.run("2026-04-02").sql("select day, total_cost from team_cost")) == {
        "2026-03-02": 72,
        "2026-04-02": 72,
    }
