"""Declares the `meters` of finops.yaml, which say how much of a service each team has."""

from finops.common.csv_text import header_key
from finops.config.fields import Dated, KeyedError, Section, SourceName, Text, check, repeated
from finops.config.sources import Paths


class MeterFields(Section):
    """These are the titles of a file's columns. For a query, `team` is the label."""

    team: Text = "team"
    quantity: Text = "quantity"
    date: Text | None = None

    @property
    def titles(self) -> list[str]:
        return [self.team, self.quantity, *filter(None, [self.date])]

    @check
    def _are_distinct(self) -> None:
        if repeated(map(header_key, self.titles)):
            raise ValueError("two fields name the same column. Give each its own")


class Meter(Dated):
    service: SourceName
    files: Paths = []
    fields: MeterFields = MeterFields()
    cluster: Text | None = None
    """The query goes to this cluster's Prometheus."""
    promql: Text | None = None

    @property
    def name(self) -> str:
        return self.service

    @property
    def place(self) -> str:
        return f"the files {', '.join(self.files)}" if self.files else f"the query {self.promql}"

    @check
    def _has_one_source(self) -> None:
        if bool(self.files) == bool(self.promql):
            raise ValueError("give exactly one of files, promql")
        if self.files and self.cluster:
            raise KeyedError("cluster", "names the Prometheus of a `promql`, and this meter reads files. Remove it")
        for key in sorted(self.fields.model_fields_set - {"team"}) if self.promql else []:
            raise KeyedError(("fields", key), "is a column of a file, and this meter has a query. Remove it")

    @check
    def _tells_days_apart(self) -> None:
        for pattern in [] if self.fields.date else self.files:
            if "{date}" not in pattern and "{day}" not in pattern:
                cure = "Put {date} into it, or name the column of the day as fields.date"
                raise KeyedError("files", f"'{pattern}' would be the same for every day. {cure}")
