"""An estate with a rate card, a reservation, departments and dimensions, on the two days at a fiscal year's end."""

from tests.support.estate import Estate
from tests.support.month_end import APRIL, MARCH


def chargeback(root):
    """Each day costs 144. A GPU-hour is charged 2.5 and costs 1; cores are free.

    a: `train` holds a GPU and 5 cores for 60, and a second card is reserved for 60.
    platform: `serving` holds a GPU for 60, is 25 % busy, and is paid by `search`: 45 for acme and 15 untagged.
    """
    estate = Estate(root)
    moved = [{"from": "2026-01-01", "value": "ai"}, {"from": APRIL, "value": "tech"}]
    estate.settings |= {
        "start": MARCH,
        "until": "2026-04-02",
        "fiscal_year_start": 4,
        "rate_card": [{"class": "box", "gpu": 2.5, "cpu": 0, "ram": 0}],
        "reservations": [{"team": "a", "class": "box", "gpus": 2}],
        "teams": {
            "directory": {"tech": {}, "ai": {"parent": "tech"}, "a": {"parent": moved}, "search": {"parent": "ai"}}
        },
        "dimensions": [
            "example.com/product",
            {"name": "customer", "label": "customer", "gateway_tag": "customer:"},
            {"name": "class", "label": "tier"},
        ],
    }
    estate.serve(MARCH, APRIL)
    for day in (MARCH, APRIL):
        labels = {"customer": "acme", "example_com_product": "chat", "tier": "gold"}
        estate.pod("train", gpus=1, cores=5, cores_used=5, team="a", day=day, labels=labels)
        estate.pod("agent", namespace=f"system-{day}", team="platform", ram=1, day=day)
        estate.dcgm(0.25, pod="serving", day=day, step=120)
        estate.request(day=day, tokens=(9_000_000, 0), request_tags=["customer:acme"])
        estate.request(day=day, tokens=(3_000_000, 0))
    return estate.run(MARCH, APRIL)
