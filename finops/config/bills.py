"""Declares the `bills` of finops.yaml, which are what others invoice."""

from datetime import date
from typing import Annotated, Literal

from pydantic import BeforeValidator

from finops.common.days import month_of, month_span
from finops.config.fields import Currency, Dated, KeyedError, OneOrMany, Section, SourceName, Text, as_list, check
from finops.config.operation import S3Server
from finops.config.rules import BillSelector
from finops.config.sources import Source

Difference = Literal["proportional", "unowned"]


def _all_or_some(value: object) -> object:
    """`all` becomes a selector of any provider, since every row has one."""
    if isinstance(value, str) and value != "all":
        raise ValueError("must be `all`, or say which rows, as {service: Amazon Bedrock}")
    return [{"provider": "*"}] if value == "all" else as_list(value)


class Cover(Section):
    """A cover names the rows of a bill that invoice cost which we have already estimated."""

    models: OneOrMany[Text] = []
    rented: OneOrMany[Text] = []
    rows: OneOrMany[BillSelector] = []
    """Any selector may match. Without one, the cover takes the rows that its models or classes are billed as."""
    difference: Difference | None = None

    @property
    def name(self) -> str:
        return ", ".join(self.models or self.rented)

    @check
    def _covers_one_kind(self) -> None:
        if bool(self.models) == bool(self.rented):
            raise ValueError("give either `models`, from external_models, or `rented`, a class in hardware.yaml")


class Bill(Source, Dated):
    name: SourceName
    format: Literal["focus", "openai", "anthropic"] = "focus"
    s3: S3Server | None = None
    """This server holds the `files` that begin with s3://. It defaults to the workspace's own `s3`."""
    deliveries: Literal["auto", "add"] = "auto"
    provider: Text | None = None
    currency: Currency | None = None
    """The provider and the currency apply to files that have no such column."""
    cost: Literal["effective", "billed"] = "effective"
    exclude_tax: bool = False
    covers: OneOrMany[Cover] = []
    difference: Difference = "proportional"
    separate: Annotated[list[BillSelector], BeforeValidator(_all_or_some)] = []
    """These rows repeat no other bill, and pay for no estimate except that of their cover."""

    @property
    def selectors(self) -> list[BillSelector]:
        return [*self.separate, *(rows for cover in self.covers for rows in cover.rows)]

    @property
    def rules(self) -> dict[str, object]:
        """These settings decide the charges. The others only say where the rows come from."""
        return self.model_dump(include={"cost", "exclude_tax", "covers", "difference", "separate"})

    def has_source_of(self, other: "Bill") -> bool:
        """Two bills with one source are the same bill, whatever they are called."""
        source = {"format", "files", "url", "s3", "api_key_env", "headers", "headers_env", "params"}
        return self.model_dump(include=source) == other.model_dump(include=source)

    def applies_in(self, month: date) -> bool:
        first, last = month_span(month_of(month))
        return self.since <= last and first < self.until

    @check
    def _fits_format(self) -> None:
        if self.format == "focus" and self.url:
            raise KeyedError("url", "is for the formats openai and anthropic. Give a FOCUS bill's folder in `files`")
        for number, cover in enumerate(self.covers[:-1]):
            if self.format == "focus" and not cover.rows:
                raise KeyedError(("covers", number), "may take every row, which leaves none to the next. Add `rows`")
