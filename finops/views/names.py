"""Keys and their values as readers are shown them."""

from datetime import date

from finops.common.days import month_name
from finops.common.safe_text import name_text
from finops.schema.charges import KINDS
from finops.schema.vocabulary import Vocabulary
from finops.views.keys import ANCESTOR, DEPARTMENT, KIND, MONTH, NONE, OUTCOME, STEPS, TEAM, WEEK, Key
from finops.views.wording import NO_NAMES, OUTCOMES, PSEUDO_TEAMS, STAND_INS, name_title, team_title


def key_title(key: Key, say: Vocabulary) -> str:
    if key.dimension:
        return name_text(key.dimension)
    return "kind of charge" if key == KIND else say.word(key.name)


def value_title(key: Key, value: str, say: Vocabulary) -> str:
    if key.dimension:
        return STAND_INS.get(value) or name_text(value)
    if key == MONTH:
        return month_name(value)
    if key in STEPS:
        day = date.fromisoformat(value)
        return f"{'Week of' if key == WEEK else f'{day:%a}'} {day.day} {day:%B %Y}"
    if key == OUTCOME:
        return OUTCOMES.get(value, "Not a run")
    if value == NONE:
        return "In no department" if key == DEPARTMENT else f"No {key_title(key, say)}"
    if key == KIND and value in KINDS:
        return KINDS[value].title or value
    return team_title(value) if key in (TEAM, ANCESTOR) else name_title(value)


def retitled(key: Key, search: str, say: Vocabulary) -> tuple[str, ...]:
    """Returns the values that a page shows in other words, where those contain `search`."""
    values = () if key in STEPS else {*STAND_INS, *PSEUDO_TEAMS, *KINDS, *NO_NAMES, *OUTCOMES}
    return tuple(sorted(value for value in values if search.lower() in value_title(key, value, say).lower()))
