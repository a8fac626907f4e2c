"""Words the last hour, for the terminal and the portal."""

from collections.abc import Collection, Iterator, Sequence
from datetime import datetime
from decimal import Decimal

import msgspec

from finops.common.days import HOUR, now
from finops.common.errors import listing
from finops.common.figures import figure, minor_places, whole_cents
from finops.render.table import Table
from finops.schema.vocabulary import Vocabulary
from finops.store.present import DownNode, IdleHolder, Present, WaitingTeam
from finops.views.keys import TEAM, WORKLOAD
from finops.views.names import value_title

_UNKNOWN = {
    "shows_holders": "The data of {} has a gap in that hour, whose cost is unobserved.",
    "shows_use": "It is not known how busy the cards of {} are, so any may be idle.",
    "shows_health": "The health of {} is not known in full, so more may be down.",
    "shows_waiting": "The queue of {} is not known in full, so more may wait.",
}


def seen_by(present: Present, teams: Collection[str]) -> Present:
    """Nodes belong to no team, so only admins see them."""
    own = {name: [row for row in getattr(present, name) if row.team in teams] for name in ("cost", "idle", "waiting")}
    return msgspec.structs.replace(present, **own, down=[])


def hour_title(present: Present) -> str:
    return f"{present.start:%Y-%m-%d}, {present.start:%H:%M} to {present.end:%H:%M} UTC"


def now_notes(present: Present) -> Iterator[str]:
    if (age := (now() - present.end) // HOUR) >= 2:
        yield f"This hour ended {f'{age} hours' if age < 48 else f'{age // 24} days'} ago."
    for field, text in _UNKNOWN.items():
        blind = [one for one in present.clusters if not getattr(one, field)]
        if names := [one.cluster for one in blind if one.has_gpus or field == "shows_holders"]:
            yield text.format(listing(names))


def now_tables(present: Present, say: Vocabulary, *, with_nodes: bool = True) -> list[Table]:
    places = minor_places(present.currency)
    cost = Table(f"What the hour cost, in {present.currency}", present.cost)
    amounts = whole_cents([Decimal(str(row.cost)) for row in present.cost], unit=Decimal(10) ** -places)
    cost.text("Team", [value_title(TEAM, row.team, say) for row in present.cost])
    cost.number("GPU-hours", [row.gpu_hours for row in present.cost], 1)
    cost.number("Cost", amounts, places)
    cost.total("Total", figure(sum(row.gpu_hours for row in present.cost), 1), figure(sum(amounts), places))
    cost.notes.append("This is what was held. Tokens, bills, reservations, refunds and spreads come each night.")

    idle = _of_teams("Who holds idle cards", present.idle, say)
    idle.text(say("$Workload"), [value_title(WORKLOAD, row.workload, say) for row in present.idle])
    _gpus_since(idle, present.idle, present.end, "Idle since")
    idle.number("Cost an hour", [row.cost_per_hour for row in present.idle], places)

    down = Table("What is down", present.down)
    down.text("Node", [f"{row.cluster}/{row.node}" for row in present.down])
    down.text("Cause", [row.cause.replace("_", " ") for row in present.down])
    _gpus_since(down, present.down, present.end, "Since")

    waiting = _of_teams("Who waits", present.waiting, say)
    waiting.number("Jobs", [row.jobs for row in present.waiting], 0)
    _gpus_since(waiting, present.waiting, present.end, "The oldest since")
    return [cost, idle, *[down] * with_nodes, waiting]


def _of_teams(title: str, rows: Sequence[IdleHolder | WaitingTeam], say: Vocabulary) -> Table:
    table = Table(title, rows)
    table.text("Team", [value_title(TEAM, row.team, say) for row in rows])
    table.text(say("$Namespace"), [f"{row.cluster}/{row.namespace}".removesuffix("/__none__") for row in rows])
    return table


def _gpus_since(table: Table, rows: Sequence[IdleHolder | DownNode | WaitingTeam], end: datetime, header: str) -> None:
    def since(moment: datetime) -> str:
        return f"{moment:%H:%M}" if moment.date() == (end - HOUR).date() else f"{moment:%Y-%m-%d %H:%M}"

    table.number("GPUs", [f"{round(row.gpus, 2):g}" for row in rows])
    table.text(header, [since(row.since) + " or earlier" * row.is_earlier for row in rows])
