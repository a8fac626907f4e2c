"""Checks the unread columns of a typed table. One that would change an amount is refused; the rest are named."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass

from finops.common.figures import printable
from finops.config.currency_signs import SIGN
from finops.config.spreadsheet import Row, is_marked_as_note

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class RefusedColumn:
    """A column of this kind would change what a row costs, and is not read."""

    title: str
    """This pattern matches the whole title, in lower-case words with one space between them."""
    meaning: str
    cure: str
    cell: str = ".+"
    """This pattern matches the cells that would change the amount."""
    settled_by: str | None = None
    """If this column of ours is filled in, it says the same, and the row is accepted."""
    only_if_positive: bool = False
    """An amount that is written as a credit already needs no sign from elsewhere."""

    def matches_title(self, title: str) -> bool:
        words = re.findall(r"[^\W_]+|[%#]", re.sub("(?<=[a-z])(?=[A-Z])", " ", title).casefold())
        return bool(re.fullmatch(self.title, " ".join(words)))

    def changes_amount(self, row: Row, cell: str) -> bool:
        if self.only_if_positive and re.search(r"[-−\u2013(]", row.cells.get("amount", "")):
            return False
        return self.settled_by not in row.cells and bool(re.fullmatch(self.cell, cell, re.IGNORECASE))


def with_word(words: str) -> str:
    return rf"(.* )?({words})( .*)?"


ENDING = (
    r"(?!.*(warrant|support|maintenance|garantie|user))"
    + "("
    + with_word(
        r"end(s|ed|ing|e|date|datum)?|until|till|thru|through|expir\w*|stop\w*|finish\w*|terminat\w*|retir\w*"
        r"|decom\w*|dispos\w*|scrap\w*|sold|sale|remov\w*|withdra\w*|returned|eol|last (day|month|date)"
        r"|out of (service|use)|(service|date) out|(written|write|switched|shut|powered) ?(off|down)|bis|fin|hasta|baja"
        r"|abgang\w*|stilllegung\w*"
    )
    + r"|((valid|date|period|service|in service|effective|active) )?to( date)?)"
)
DATE_OR_YES = r".*\d.*|y|yes|true|x"
NOT_ZERO = r".*[1-9].*"
DURATION = (
    r"((no|number|#)( of)? )?(months|years|days|periods|instal+ments)"
    r"|(term|duration|spread( over)?|amorti[sz]\w*( over| period)?)( (in )?(months|years|days))?"
)
_QUANTITY = RefusedColumn(
    r"qty|quantity|count|units|pcs|pieces|multiplier|factor|anzahl|menge|cantidad|quantité"
    r"|((no|num|number|qty|#)( of)? )?(nodes|servers|units|items|seats|licen[cs]es)|(node|server|unit|item) count",
    "a quantity",
    "Give each row its whole amount, and each node its own row",
    cell=r"(?!1([.,]0+)?$).*\d.*",
)
_SHARE = RefusedColumn(
    r"((cost|team|our|ownership|allocation) )?(share|%|percent|percentage|pct)( %)?|(allocation|split|ownership)( %)?",
    "a share of the amount",
    "Give the amount that is to be charged",
    cell=r"(?!(1|100)([.,]0+)? ?%?$)[\d., ]+%?",
)
_DISCOUNT = RefusedColumn(
    with_word("discount|rebate|surcharge"), "a change to the amount", "Give the final amount", NOT_ZERO
)
_EXCHANGE_RATE = RefusedColumn(
    with_word("fx|(exchange|conversion|currency) rate|wechselkurs"),
    "an exchange rate",
    "Give the amount in the workspace's currency, or the rate in hardware.yaml",
    cell=r"(?!1([.,]0+)?$).*\d.*",
)
_SCALE = RefusedColumn(
    "unit|units|scale|in", "a scale", "Give amounts in full", cell=rf"[km] ?([a-z]{{3}}|{SIGN})?|thousands?|millions?"
)


def check_other_columns(rows: Sequence[Row], refused: Sequence[RefusedColumn]) -> None:
    refused = [*refused, _QUANTITY, _SHARE, _DISCOUNT, _EXCHANGE_RATE, _SCALE]
    titles = {title for row in rows for title in row.header.titles}
    kinds_by_title = {title: [kind for kind in refused if kind.matches_title(title)] for title in titles}
    ignored: dict[str, None] = {}
    for row in rows:
        for at, title in enumerate(row.header.titles):
            if row.header.names[at] or is_marked_as_note(title):
                continue
            shown, cell = f"'{title}'" if title else f"{at + 1} (no title)", row.at(at)
            for kind in kinds_by_title[title]:
                if kind.changes_amount(row, cell):
                    raise row.error(
                        shown,
                        f"looks like {kind.meaning}, and would not be read. {kind.cure}. "
                        f"If the column changes no amount, give it the title 'Note: {title or 'other'}'",
                    )
            if title or cell:
                ignored[shown] = None
    if ignored:
        text = f"{rows[0].path}: columns that are not read: {', '.join(ignored)}."
        _log.warning(printable(f"{text} Begin a title with 'Note:' to say that this is meant."))
