"""What the planner's answers share. An answer is an object whose attributes are the fields of its JSON."""

from msgspec import field, to_builtins

from finops.common.figures import figure
from finops.views.planning.rows import Row


class Assumption(Row, frozen=True):
    name: str
    value: float
    origin: str = field(name="from")


def document(answer: object) -> object:
    """A name that Python has taken, such as `class`, ends in an underscore as an attribute."""
    return to_builtins(answer, enc_hook=lambda one: {name.rstrip("_"): value for name, value in vars(one).items()})


def percent(share: float | None) -> str:
    return "unknown" if share is None else f"{figure(100 * share, 1).removesuffix('.0')} %"


def capacity_origin(model: str, month: str, basis: str | None) -> str:
    bound = "measured" if basis == "measured" else "measured, a lower bound"
    return f"{bound}: the shown capacity of {model} in {month}"
