"""The parameters of a request, as they are typed. Any further one is a filter."""

from datetime import date
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, model_validator

from finops.views.periods import PERIOD_FORMS

MOST_ROWS_A_PAGE = 1000
Names = Annotated[list[Annotated[str, Field(max_length=1000)]], Field(max_length=100)]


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
            name: list(filter(None, one)) if isinstance(one, list) else one for name, one in lists.items() if one != ""
        }


class Paged(Question):
    page: int = Field(1, ge=1, le=10**9)
    page_size: int | None = Field(None, ge=1, le=MOST_ROWS_A_PAGE, description="Rows. Default: 500.")


class Grouped(Question):
    by: Names = Field([], description="One or two keys to group by. Default: team.")
    search: str = Field("", max_length=1000, description="Only rows with this text in a name.")


class OnPage(Paged):
    table: str = ""
    """Of a page's tables, this one is sorted and paged."""
    shown: str = ""
    """The form was filled in with these days. Unless From or To differ from them, the period counts."""
