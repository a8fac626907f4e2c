"""The service `lustre`, which costs 100 a day and holds 100 TiB."""

from tests.support.estate import DAY

LUSTRE = {"site": "lab", "in_service": "2026-01-01", "unit": "TiB", "capacity": 100, "opex_per_year": {"lease": 36500}}
METER = {"service": "lustre", "files": "lustre/{date}.csv", "fields": {"team": "Project", "quantity": "Used"}}


def add_lustre(estate, meter=METER, **changes):
    estate.hardware["services"] = {"lustre": {key: one for key, one in (LUSTRE | changes).items() if one is not None}}
    estate.settings["meters"] = [dict(meter)]


def report(estate, day=DAY, **used):
    return estate.put(f"lustre/{day}.csv", "Project,Used\n" + "".join(f"{team},{one}\n" for team, one in used.items()))
