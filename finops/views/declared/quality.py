"""The views of how far the figures can be trusted."""

from datetime import date
from decimal import Decimal

from finops import schema
from finops.schema.vocabulary import Vocabulary
from finops.views.view import Row, View, column, minor
from finops.views.wording import plain_text, subject_title


class Coverage(Row):
    """Use that a source did not see is charged to no team. Hours that only the GPU exporter missed are unmeasured."""

    view = View("coverage", "What the sources saw", "coverage_summary", "share_seen", shown_on=["/quality"])
    source: str = column("Source")
    days: int = minor("Days", "count", about="The days that have been run.")
    days_with_gaps: int = column("Days with gaps", "count", about="Those that it did not see whole.")
    share_seen: float = column("Hours seen", "share", about="The share of their hours with data.")


def _with_cure(row: "Finding", say: Vocabulary) -> str:
    """A closed month can have a finding that only an earlier release declared."""
    cures = (one.cure_in(say) for one in schema.finding_codes() if one.code == row.code)
    return plain_text(" ".join([row.message, *cures]))


class Finding(Row):
    """Every gap and repair, with the money that it touches. Amounts overlap, so they have no total."""

    view = View(
        "findings",
        "Findings",
        "period_finding",
        "list_position(['error', 'warning', 'info'], severity), day desc",
        shown_on=["/quality"],
        is_for_admins=True,
    )
    code: str = column("Code")
    severity: str = column("Severity")
    day: date = minor("Day", "day")
    subject: str = minor("About", worded=lambda row, _: subject_title(row.subject))
    message: str = minor("What happened, and the cure", worded=_with_cure)
    amount: Decimal | None = column("Amount", "money")


class Month(Row):
    """The figures of an open month can still change. A closed month's never do."""

    view = View("periods", "Months", "periods", "month desc", shown_on=["/quality"], is_monthly=True)
    month: date = column("Month", "month")
    status: str = column("Status")
    days_run: int = column("Days run", "count")
    days_expected: int = column("Of", "count")
