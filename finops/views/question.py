"""The parameters of a request, as they are typed. Any further one is a filter."""

from datetime import date
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, model_validator

from finops.views.periods import PERIOD_FORMS

MOST_ROWS_A_PAGE = 1000
Names = Annotated[list[Annotated[str, Field(max_length=1000)]], Field(max_length=100)]
CURES = {
    **{name: f"`{name}` must be a whole number from 1." for name in ("page", "first_row")},
    "page_size": f"`page_size` must be a whole number from 1 to {MOST_ROWS_A_PAGE:,}.",
    **dict.fromkeys(("from", "to"), "Write `from` and `to` as 2026-03-31."),
}
"""What to do about a parameter that cannot be read."""


class Question(BaseModel):
    model_config = ConfigDict(extra="allow", frozen=True)
    __pydantic_extra__: dict[str, Names] = Field(init=False)

    period: str = Field("", description=f"As {PERIOD_FORMS}. Default: the latest month.")
    first: date | None = Field(None, alias="from", description="The first day, instead of a period.")
    last: date | None = Field(None, alias="to", description="The last day, included.")
    sort: str = Field("", description="A column. A `-` before it reverses the order.")

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: dict[str, Any]) -> dict[str, Any]:
        """A form also sends the fields that were left empty."""
        declared = {one.alias or name for name, one in cls.model_fields.items()}
        lists = {name: [one] if name not in declared and isinstance(one, str) else one for name, one in given.items()}
        return {
            name: [value for value in one if value != ""] if isinstance(one, list) else one
            for name, one in lists.items()
            if one != ""
        }


class Paged(Question):
    page: int = Field(1, ge=1, le=10**9)
    page_size: int | None = Field(None, ge=1, le=MOST_ROWS_A_PAGE, description="Rows. Default: 500.")


class FromRow(Question):
    """An assistant's answer may end early, so the next one begins at a row and not at a page."""

    first_row: int = Field(1, ge=1, le=10**9)
    page_size: int | None = Field(None, ge=1, le=MOST_ROWS_A_PAGE)


class Grouped(Question):
    by: Names = Field([], description="One or two keys to group by. Default: team.")
    search: str = Field("", max_length=1000, description="Only rows with this text in a name.")


class OnPage(Paged):
    table: str = ""
    """Of a page's tables, this one is sorted and paged."""
    shown: str = ""
    """The form was filled in with these days. Unless From or To differ from them, the period counts."""
