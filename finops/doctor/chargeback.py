"""The doctor finds dimensions and reservations that name something which the day does not have."""

from collections.abc import Iterator

from finops.config.fields import nearest
from finops.config.rules import team_key
from finops.config.settings import Settings
from finops.doctor.advice import Advice
from finops.engine.database import Engine
from finops.schema.vocabulary import Vocabulary


def unused_dimensions(engine: Engine, settings: Settings, say: Vocabulary) -> Iterator[Advice]:
    seen = {(row["position"], row["subject"]) for row in engine.read("seen_dimension")}
    for position, one in enumerate(settings.dimensions, 1):
        if one.label and (position, "pod") not in seen:
            lack = "No pod or namespace has the label" if say.has_pods else "Jobs have partition, qos and wckey, not"
            yield Advice("warn", f"{lack} {one.label}, so {say('$pods')} have no {one.name}.")
        if one.is_for_requests and (position, "request") not in seen:
            wanted = [f"a tag that begins with '{one.gateway_tag}'"] if one.gateway_tag else []
            wanted += [f"the field {one.gateway_field}"] if one.gateway_field else []
            yield Advice("warn", f"No charged request has {' or '.join(wanted)}, so tokens have no {one.name}.")
        if one.bill_tag and settings.bills and (position, "bill") not in seen:
            yield Advice("warn", f"No charged row of a bill has the tag {one.bill_tag}, so bills have no {one.name}.")


def unknown_reserving_teams(engine: Engine, settings: Settings) -> Iterator[Advice]:
    if settings.reservations:
        engine.build("reservation", "holding", "token_use")
        seen = {row["team"] for row in engine.rows("select team from holding union select team from token_use")}
        known = seen | set(map(team_key, settings.teams.directory))
        for team in sorted({row["team"] for row in engine.rows("select team from reservation")} - known):
            text = f"{team} has a reservation, but is not in teams.directory and ran nothing."
            yield Advice("warn", f"{text} {nearest(team, known)}")
