"""Keys and their values as a page shows them."""

from finops.portal.reader import DEPARTMENT, KIND, NONE, TEAM, Key
from finops.schema.vocabulary import Vocabulary
from finops.showback.wording import STAND_INS, name_text, team_title


def key_title(key: Key, say: Vocabulary) -> str:
    if key.dimension:
        return name_text(key.dimension)
    return "kind of charge" if key == KIND else say(key.name)


def value_title(key: Key, value: str, say: Vocabulary) -> str:
    if key.dimension:
        return STAND_INS.get(value) or name_text(value)
    if value == NONE:
        return "In no department" if key == DEPARTMENT else f"No {key_title(key, say)}"
    if value == "__unmapped__":
        return "No known model"
    return team_title(value) if key == TEAM else name_text(value)
