"""Declares the `postgres` of finops.yaml: where tables are copied for BI tools, and which roles may read them."""

from typing import Annotated

from pydantic import Field

from finops.config.fields import AtLeastOne, KeyedError, OneOrMany, Section, Text, check, matching, such_that
from finops.config.rules import Name
from finops.config.sources import Variable

_LONGEST_NAME = 63
"""PostgreSQL cuts a longer name short, which could turn it into another role's name."""
_SCHEMA = matching(
    rf"(?!pg_|information_schema$)[a-z_][a-z0-9_]{{0,{_LONGEST_NAME - 1}}}",
    "must be a name in small letters, digits and '_', such as finops, and none of PostgreSQL's own",
)
_ROLE_CURE = f"must be the name of a database role, of at most {_LONGEST_NAME} bytes"
Role = Annotated[Text, such_that(lambda name: name.isprintable() and len(name.encode()) <= _LONGEST_NAME, _ROLE_CURE)]


class Postgres(Section):
    url_env: Variable
    """The address may hold a password."""
    schema_name: Annotated[str, _SCHEMA] = Field(default="finops", alias="schema")
    admins: OneOrMany[Role] = []
    viewers: dict[Role, AtLeastOne[Name]] = {}
    """Each role may see the teams and departments that are listed for it."""
    timeout_seconds: int = Field(default=600, ge=1, le=86_400)
    retries: int = Field(default=3, ge=0, le=10)

    @property
    def roles(self) -> list[str]:
        return sorted({*self.admins, *self.viewers})

    @check
    def _each_role_once(self) -> None:
        for role in (role for role in self.viewers if role in self.admins):
            raise KeyedError(("viewers", role), "is also under `admins`, who see every team. Keep one")
