"""What a correction is for, in the terms of the team that pays it."""

from typing import Any

from finops.common.days import days_between, month_of, month_span
from finops.common.figures import figure
from finops.schema.vocabulary import Vocabulary
from finops.views.wording import days_text, item_title, name_title, unit_title


def reason_text(row: dict[str, Any], say: Vocabulary) -> str:
    """As in "gpt-4o: 12 more requests (34,500 tokens) on 31 March"."""
    days = days_text(row["days"], list(days_between(*month_span(month_of(row["corrected_month"])))))
    if row["kind"] is None:
        return f"For {days}; what changed was not recorded"
    title = item_title(row, say)
    where = f" in {name_title(row['booked_to'])}" if row["booked_to"] else ""
    if not row["is_metered"]:
        return f"{title}, for {days}{where}"
    return f"{title}{where}: {f'{_use(row)} on' if row['direction'] else 'another price for'} {days}"


def _use(row: dict[str, Any]) -> str:
    more = "more" if row["direction"] > 0 else "fewer"
    quantity, unit = abs(row["quantity"]), unit_title(row["unit"])
    if row["unit"] == "1000000 Tokens":
        quantity, unit = quantity * 1_000_000, "tokens"
    amount = figure(quantity, 6 if quantity < 0.01 else 3).rstrip("0").rstrip(".")
    # A log that was replaced can bring more tokens in fewer requests.
    if unit == "tokens" and (count := (row["requests"] or 0) * row["direction"]) > 0:
        return f"{count:,} {more} request{'s' * (count > 1)} ({amount} tokens)"
    return f"{amount} {more} {unit}"
