"""Declares the tables in which PostgreSQL records what it holds, and who may see it."""

from finops.publish.bi.view_tables import table_of
from finops.schema import Access, Column, Table, tables
from finops.views.declared import VIEWS

_COLUMNS = {
    "organisation": ("text", "The organisation in finops.yaml."),
    "published_at": ("time", "When the tables were last brought up to date."),
    "version": ("text", "The release of finops that did it."),
    "table_name": ("text", "The published table. With `sources` after it, the digest is of what a view was made from."),
    "day": ("date", "The UTC day."),
    "month": ("date", "The first day of the UTC month."),
    "digest": ("text", "Stands for the month's rows in the warehouse, as they were copied."),
    "manifest": ("text", "The SHA-256 of the manifest of its close."),
    "restated_at": ("text", "When it was last restated, if ever."),
    "source": ("text", "As in coverage."),
    "share_seen": ("ratio", "The most of the day that the source has seen."),
    "records": ("count", "The most records that it has given."),
    "role": ("text", "A database role under `postgres` in finops.yaml."),
    "is_admin": ("flag", "Whether it sees every row."),
    "team": ("text", "A team or department that it sees."),
    "reason": ("text", "Why it sees the team: listed, renamed (it has another name of it) or below (its department)."),
}


def _table(name: str, description: str, key: list[str], *others: str) -> Table:
    columns = [Column(one, *_COLUMNS[one]) for one in (*key, *others)]
    return Table(name, description, key, columns, Access(is_for_everyone=name == "_publication"))


PUBLICATION = _table(
    "_publication", "Whose figures these are, and how fresh.", ["organisation"], "published_at", "version"
)
MONTHS = _table(
    "_months", "What has been copied. A month without a row is copied again.", ["table_name", "month"], "digest"
)
CLOSES = _table(
    "_closes", "The closed months, which only the same close may replace.", ["month"], "manifest", "restated_at"
)
SEEN_LATE = _table(
    "_seen_late", "The closed days of which a source has given more since.", ["day", "source"], "share_seen", "records"
)
ROLES = _table("_roles", "The roles that may read. Each publication writes it anew.", ["role"], "is_admin")
TEAM_DAYS = _table("_team_days", "The teams that each role sees on each day.", ["day", "team", "role"], "reason")
TEAM_MONTHS = _table("_team_months", "The teams that each role sees on all days of a month.", ["month", "team", "role"])
BOOKKEEPING = [ROLES, TEAM_DAYS, TEAM_MONTHS, PUBLICATION, MONTHS, CLOSES, SEEN_LATE]


def all_tables() -> dict[str, Table]:
    return {table.name: table for table in (*BOOKKEEPING, *tables().values(), *map(table_of, VIEWS.values()))}
