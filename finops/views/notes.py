"""What must be said beside a view's figures, so that they are not taken for more than they are."""

from collections.abc import Iterator

from finops.common.days import day_ranges
from finops.common.errors import listing
from finops.common.figures import figure
from finops.views.cost import Cost
from finops.views.keys import CLASS, DEPARTMENT, MODEL, OF_PLACES, OF_TEAMS, TEAM, WEEK, WORKLOAD
from finops.views.periods import Period
from finops.views.reader import Visit
from finops.views.selection import Selection
from finops.views.wording import team_title

_MOST_MOVES = 5


def of_period(visit: Visit, selection: Selection) -> Iterator[str]:
    period, reader = selection.period, selection.reader(visit, only=OF_TEAMS)
    if period.missing:
        yield f"{period.days_run} of {len(period.days)} days have been run. Not run: {day_ranges(period.missing)}."
    if gaps := _gaps(visit, period):
        yield f"Sources with gaps: {gaps}. What they missed is not charged, or not measured."
    if unpriced := reader.rows("select sum(unpriced_tokens) as tokens from token_cost")[0]["tokens"]:
        yield f"{figure(unpriced, 0)} tokens have no known cost, and are in no total."
    if moves := _moves(visit, selection, period):
        yield f"Some teams count only for the days on which they belonged here: {moves}."
    if not (reader.sees_all or visit.reader.rows("select 1 from tagged_cost limit 1")):
        yield "Your teams have had no cost on any day. If they should have, finops.yaml may have them by a wrong name."


def of_unmeasured(visit: Visit, selection: Selection) -> Iterator[str]:
    [use] = selection.reader(visit).rows("select sum(unmeasured_cost) as cost from dated_holding")
    if (use["cost"] or 0) >= 0.005:
        amount = figure(use["cost"], visit.reader.warehouse.places)
        yield f"Capacity worth {amount} was held without readings, so more may have been unused."


def of_runs(visit: Visit, selection: Selection, *, needs_waits: bool) -> Iterator[str]:
    """A day without rows must not pass for one on which nothing waited, or nothing ran."""
    reader = selection.reader(visit, only=OF_PLACES).by_day()
    if days := [row["day"] for row in reader.rows("from unseen_day") if needs_waits or not row["has_runs"]]:
        lacking = "Some waits are not known" if needs_waits else "No runs are known"
        yield f"{lacking} for {day_ranges(days)}, so this is too low."


def of_cost(cost: Cost) -> Iterator[str]:
    visit, selection = cost.visit, cost.selection
    if earlier := cost.earlier:
        if earlier.missing:
            yield f"The change rests on the {earlier.days_run} of {len(earlier.days)} days before that have been run."
        if gaps := _gaps(visit, earlier):
            yield f"The period before may be too low: {gaps}."
        if moves := _moves(visit, selection, earlier):
            yield f"In the period before, these teams count only for some days, or none: {moves}."
    for team in selection.filters.get(TEAM, ()):
        if team in visit.reader.departments:
            yield f"This is only what {team_title(team)} has itself. For the teams below it, filter by department."
    if {WORKLOAD, CLASS, MODEL} & {*cost.keys, *selection.filters}:
        query = "select 1 from tagged_cost inner join charge_kind using (kind) where focus_class is not null limit 1"
        if selection.reader(visit, only=OF_PLACES).rows(query):
            yield visit.reader.warehouse.say("Corrections to closed months count under no $workload, class or model.")
    yield from of_weeks(cost)
    yield from of_dimensions(cost)


def of_weeks(cost: Cost) -> Iterator[str]:
    if WEEK in cost.keys and [day.weekday() for day in cost.selection.period.span] != [0, 6]:
        yield "Weeks begin on Monday. The first and the last have only their days within the period."


def of_dimensions(cost: Cost) -> Iterator[str]:
    reader = cost.selection.reader(cost.visit, only=OF_TEAMS)
    cure = " `finops run` fills it in, as far as the stored inputs allow." * reader.sees_all
    for name in dict.fromkeys(key.dimension for key in (*cost.keys, *cost.selection.filters) if key.dimension):
        query = "select distinct day from tagged_cost where not map_contains(tags, $name)"
        if days := [row["day"] for row in reader.by_day().rows(query, {"name": name})]:
            yield f"{name} has not been worked out for {day_ranges(days)}, so that cost counts as not tagged." + cure
        query = "from dimension_gap where starts_with(subject, $name) or code = 'dimension_not_filled' order by all"
        gaps = reader.rows(query, {"name": name})
        if reader.sees_all:
            yield from (f"{row['subject']}: {row['message']}" for row in gaps)
        elif gaps:
            yield f"Some use of these days may lack its {name}, so the cost of a value may be too low."


def _gaps(visit: Visit, period: Period) -> str:
    rows = visit.reader.within(period.span).rows("from coverage_summary where days_with_gaps > 0 order by 1")
    # A small gap must not be rounded away.
    return "; ".join(f"{row['source']} saw {min(100 * row['share_seen'], 99.9):.1f} % of the hours" for row in rows)


def _moves(visit: Visit, selection: Selection, period: Period) -> str:
    """The teams of the view that are not the viewer's, or the chosen department's, on all days of `period`."""
    reader, departments, own = visit.reader, selection.filters.get(DEPARTMENT, ()), selection.period
    moved = reader.warehouse.moved_teams.intersection(selection.filters.get(TEAM) or reader.teams)
    if not moved or (reader.sees_all and not departments):
        return ""
    query = "select team, list(distinct day) as days from team_tree where team in $teams group by team order by team"
    chosen = reader.within((period.first, own.last), selection.only([DEPARTMENT]).filters)
    whole, found = {day for day in reader.warehouse.days if period.first <= day <= period.last}, []
    for row in chosen.rows(query, {"teams": tuple(sorted(moved))}, also_filtered="team_tree"):
        if (days := whole.intersection(row["days"])) != whole:
            found.append(f"{team_title(row['team'])} ({day_ranges(sorted(days)) if days else 'none'})")
    return listing(found, _MOST_MOVES) if found else ""
