"""Keys and their values as a page shows them."""

from finops.common.safe_text import name_text
from finops.schema.charges import KINDS
from finops.schema.vocabulary import Vocabulary
from finops.views.reader import DEPARTMENT, KIND, NONE, TEAM, Key
from finops.views.wording import PSEUDO_TEAMS, STAND_INS, team_title


def key_title(key: Key, say: Vocabulary) -> str:
    if key.dimension:
        return name_text(key.dimension)
    return "kind of charge" if key == KIND else say.word(key.name)


def value_title(key: Key, value: str, say: Vocabulary) -> str:
    if key.dimension:
        return STAND_INS.get(value) or name_text(value)
    if value == NONE:
        return "In no department" if key == DEPARTMENT else f"No {key_title(key, say)}"
    if value == "__unmapped__":
        return "No known model"
    if key == KIND and value in KINDS:
        return KINDS[value].title or value
    return team_title(value) if key == TEAM else name_text(value)


def retitled(key: Key, search: str, say: Vocabulary) -> tuple[str, ...]:
    """The values that a page shows in other words, where those contain `search`."""
    values = {*STAND_INS, *PSEUDO_TEAMS, *KINDS, "__unmapped__"}
    return tuple(sorted(value for value in values if search.lower() in value_title(key, value, say).lower()))
