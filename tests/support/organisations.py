"""A random synthetic organisation with moves, renames and mergers, and who sees what in it by the manual's rule.

The rule is worked out from what was drawn, and not from the settings or the tables.
"""

import random
from dataclasses import dataclass, field
from datetime import date, timedelta

import duckdb

from tests.support.bills import charge, deliver
from tests.support.capacity import pod_life
from tests.support.estate import Estate
from tests.support.month_end import freeze, price

DAYS = [date(2026, 3, 29) + timedelta(days=number) for number in range(7)]
"""March is closed."""
ADMINS = "finance"
GROUPS = [f"group_{number}" for number in range(7)]
"""Each is a group in the portal, and a role in PostgreSQL that lists the entries which list the group."""
_DEPARTMENTS = ["north", "south", "west"]
_FATES = ["old entry", "new entry", "both entries", "renamed twice", "merged", "merged without entry", "lent", "stays"]


@dataclass
class Team:
    names: list[str]
    """The earliest is first."""
    entries: list[str]
    parents: dict[date, str | None]
    """Each holds from its day on."""
    takes_entry: tuple[str, date] | None = None
    """It has no entry, and has that of a team that was merged into it from that day on."""


@dataclass
class Organisation:
    estate: Estate
    teams: list[Team] = field(default_factory=list)
    listed: dict[str, list[str]] = field(default_factory=dict)
    """The entries that list each group."""
    people: dict[str, list[str]] = field(default_factory=dict)
    """The groups of each person."""

    def sees(self, person, name, day, *, as_role=False):
        return any(self._sees(group, name, day, as_role) for group in self.people[person])

    def sees_month(self, person, name, month, *, as_role=False):
        days = [day for day in DAYS if day.replace(day=1) == month]
        return any(all(self._sees(group, name, day, as_role) for day in days) for group in self.people[person])

    def is_alike(self, person):
        """An entry's viewers follow the entry and a role does not, so the two differ after some aliases."""
        pairs = [(name, day) for team in self.teams for name in team.names for day in DAYS]
        return all(self.sees(person, *pair) == self.sees(person, *pair, as_role=True) for pair in pairs)

    def _team(self, name):
        return next((team for team in self.teams if name in team.names), None)

    def _sees(self, group, name, day, as_role):
        if not (team := self._team(name)):
            return False
        entries, parents = team.names, team.parents
        if not as_role and name in team.entries and any(name in listed for listed in self.listed.values()):
            # It lists viewers of its own, so those of its earlier names do not see it.
            entries = team.names[team.names.index(name) :]
        if team.takes_entry and day >= team.takes_entry[1]:
            entries, parents = [] if as_role else [team.takes_entry[0]], self._team(team.takes_entry[0]).parents
        parent = parents[max(since for since in parents if since <= day)]
        is_listed = any(one in self.listed[group] for one in entries)
        return is_listed or bool(parent and self._sees(group, parent, day, as_role))


def random_organisation(root, seed):
    """Runs the estate. Its settings have a portal behind a proxy, and a `postgres` with an address in BI_DATABASE."""
    draw, estate, aliases, start = random.Random(seed), Estate(root), {}, date(2026, 1, 1)
    made = Organisation(estate)

    def add(names, entries, parent=None, *, moves=False):
        parents = {start: parent}
        for day in sorted(draw.sample(DAYS[1:], draw.choice([0, 1, 1, 2]) * moves)):
            parents[day] = draw.choice([*_DEPARTMENTS, None])
        for old, new, day in zip(names, names[1:], sorted(draw.sample(DAYS[1:], 2)), strict=False):
            aliases[old] = {"team": new, "from": day}
        made.teams.append(Team(names, entries, parents))
        return made.teams[-1]

    add(["top"], ["top"])
    add(["north"], ["north"], "top")
    add(["south", "southern"], ["south"], "top")
    add(["west"], ["west"])
    charged = [add([f"in-{one}"], [f"in-{one}"], one).names[0] for one in ("south", "west")]
    for number, fate in enumerate(draw.sample(_FATES, 6)):
        old, new, third = (f"{letter}{number}" for letter in "abc")
        names, entries = {
            "old entry": ([old, new], [old]),
            "new entry": ([old, new], [new]),
            "both entries": ([old, new], [old, new]),
            "renamed twice": ([old, new, third], [draw.choice([old, third])]),
        }.get(fate, ([old], [old]))
        add(names, entries, draw.choice(_DEPARTMENTS), moves=True)
        charged.append(old)
        if fate in ("merged", "merged without entry", "lent"):
            since, until = sorted(draw.sample(DAYS[1:], 2))
            aliases[old] = {"team": new, "from": since} | ({"until": until} if fate == "lent" else {})
            if fate == "merged without entry":
                add([new], []).takes_entry = old, since
            else:
                add([new], [new], draw.choice(_DEPARTMENTS), moves=True)
            charged.append(new)

    entries = [name for team in made.teams for name in team.entries]
    made.listed = {group: draw.sample(entries[4:], 2) for group in GROUPS[4:]}
    made.listed |= {group: [entry] for group, entry in zip(GROUPS, entries[:4], strict=False)}
    made.people = {f"in_{group}": [group] for group in GROUPS}
    made.people |= {f"person_{number}": draw.sample(GROUPS, 2) for number in range(3)}
    directory = {
        name: {
            "parent": [{"from": day, "value": parent} for day, parent in team.parents.items()],
            "viewers": [group for group in GROUPS if name in made.listed[group]],
            "budget_per_month": 100,
            "budget_per_year": 1000,
        }
        for team in made.teams
        for name in team.entries
    }
    estate.settings |= {
        "start": DAYS[0],
        "until": DAYS[-1] + timedelta(days=1),
        "teams": {"aliases": aliases, "directory": directory},
        "dimensions": ["product"],
        "external_models": [{"name": "api", "vendor": "Vendor", "requests": {"model_id": "ext"}}],
        "portal": {"proxy": {}, "admins": ADMINS},
    }
    _run(estate, charged, draw, {"url_env": "BI_DATABASE", "admins": ADMINS, "viewers": made.listed})
    return made


def _run(estate, teams, draw, postgres):
    """Each team holds a GPU and calls a model every day, has a bill, and gets a correction to March."""
    days, idle = [str(day) for day in DAYS], draw.sample(teams, 4)
    estate.serve(*days)
    for number, team in enumerate(teams):
        node = f"node-{number}"
        estate.nodes.append(f"c1,{node},box,lab,2026-01-01,,,")
        # This waste stops after a day.
        estate.pod(f"{team}-once", gpus=1, team=team, node=node, day=days[0])
        estate.dcgm(0, pod=f"{team}-once", card=3, node=node, day=days[0], step=120, hours=(0, 24))
        for day in days:
            place = {"node": node, "day": day}
            labels, namespace = {"product": draw.choice(["chat", "search"])}, draw.choice(["shared", team])
            estate.pod(team, namespace=namespace, gpus=draw.randint(1, 3), team=team, labels=labels, **place)
            estate.request(day=day, team=team, tokens=(draw.randint(1, 9) * 1000, 0))
            estate.request(day=day, team=team, tokens=(0, 0), status="timeout")
            pod_life(estate, f"{team}-waits", team, 1, created=1, gone=draw.randint(2, 3), day=day)
            if team in idle:
                estate.dcgm(0, pod=team, labels={"exported_namespace": namespace}, step=120, **place)
    deliver(estate, *(charge(draw.randint(1, 9), draw.choice(days[3:]), tags={"team": team}) for team in teams))
    freeze(price(estate, *days), accept_findings=True)
    for team in teams:
        estate.request(day=days[0], team=team, model_id="ext", spend=draw.randint(1, 9))
    estate.run(days[0])
    estate.settings["postgres"] = postgres
    estate.write()
    # A week is too short to find any. A model may have the name of a team.
    with duckdb.connect(estate.root / "data/finops.duckdb") as connection:
        connection.execute(
            "insert into anomalies (day, scope, name, cost) "
            "select day, unnest(['team', 'model']), team, total_cost from team_cost"
        )
