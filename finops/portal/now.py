"""The page of the last hour. It shows what `finops now` or the hourly schedule has saved, and asks no source."""

from fastapi import Response

from finops.portal.layout import render
from finops.portal.visits import Visiting
from finops.store.present import Present
from finops.views.now import hour_title, now_notes, now_tables, seen_by
from finops.views.question import OnPage
from finops.views.selection import Selection

_NOT_YET = "Nothing has looked at the last hour yet. Turn on now_schedule in Dagster, or run finops now every hour."


def page(visit: Visiting) -> Response:
    present, sees_all = Present.saved_in(visit.workspace.data_dir), visit.reader.sees_all
    if present and not sees_all:
        teams = {row.team for rows in (present.cost, present.idle, present.waiting) for row in rows}
        present = seen_by(present, visit.teams_on(present.start.date(), teams))
    return render(
        "now.html",
        "/now",
        visit,
        Selection.of(OnPage(), visit, ()),
        (),
        hour=hour_title(present) if present else "",
        notes=list(now_notes(present)) if present else [_NOT_YET],
        tables=now_tables(present, visit.reader.warehouse.say, with_nodes=sees_all) if present else [],
    )
