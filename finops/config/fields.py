"""Declares the field types and base classes that the validated files share."""

import difflib
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from datetime import date
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationInfo, model_validator

from finops.common.errors import listing
from finops.config.spelling import parse_number

T = TypeVar("T")


class KeyedError(ValueError):
    """This error belongs to a key of the mapping that is being validated, or to a path of keys below it."""

    def __init__(self, key: str | tuple[str | int, ...], message: str) -> None:
        super().__init__(message)
        self.steps = (key,) if isinstance(key, str) else key


def sentence(problem: str) -> str:
    return problem if problem.endswith((".", "?")) else f"{problem}."


def nearest(name: str, valid: Iterable[str]) -> str:
    """Returns a sentence that offers the closest valid name."""
    choices = sorted(valid)
    closest = difflib.get_close_matches(name.lower(), choices, n=1, cutoff=0)
    if closest and difflib.SequenceMatcher(None, name.lower(), closest[0]).ratio() >= 0.6:
        return f"Did you mean '{closest[0]}'?"
    return f"Choose from: {listing(closest + [choice for choice in choices if choice not in closest], most=30)}."


class Section(BaseModel):
    """A section is a mapping in a YAML file. An unknown key is an error, and an empty key takes its default."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _known_keys_only(cls, data: Any) -> Any:
        data = cls._expand(data)
        if not isinstance(data, dict):
            return data
        valid = [field.alias or name for name, field in cls.model_fields.items()]
        for key in data:
            if str(key).isdigit() and data[key] is None:
                raise KeyedError(str(key), "is the rest of a number. Inside {...} use no comma, as 1000 or 2.5")
            if key not in valid:
                raise KeyedError(str(key), f"unknown key '{key}'. {nearest(str(key), valid)}")
        return {key: value for key, value in data.items() if value is not None}

    @classmethod
    def _expand(cls, data: Any) -> Any:
        """Turns a short form into the mapping that it stands for."""
        return data


def check(method: Callable[[Any], None]) -> Any:
    """Marks a method that compares a section's keys once each is valid. It refuses them by raising a ValueError."""

    def checked(section: Section) -> Section:
        method(section)
        return section

    return model_validator(mode="after")(checked)


def _iso_day(value: Any) -> Any:
    if isinstance(value, date):
        return value
    try:
        return date.fromisoformat(str(value).strip())
    except ValueError:
        raise ValueError(f"'{value}' is not a date. Write it as 2026-03-31") from None


def yaml_number(value: Any, info: ValidationInfo) -> Any:
    if not isinstance(value, str):
        return value
    # The comma of `2.500,` may be a stray one. A closed month's copy cannot be mended, and was charged as 2500.
    ambiguous = r",\d{3}" if (info.context or {}).get("is_frozen") else r",\d{3}|\.\d{3},"
    if re.fullmatch(rf"\s*[1-9]\d{{0,2}}({ambiguous})\s*", value):
        raise ValueError(f"'{value}' could be a decimal or a thousands separator. Write it without the comma")
    return float(parse_number(value, "."))


def as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def such_that(holds: Callable[[Any], object], problem: str) -> AfterValidator:
    """Refuses a value for which the condition does not hold. `problem` may quote the value as {text}."""

    def checked(value: T) -> T:
        if not holds(value):
            raise ValueError(problem.format(text=value))
        return value

    return AfterValidator(checked)


def matching(pattern: str, problem: str) -> AfterValidator:
    return such_that(lambda text: re.fullmatch(pattern, text), problem)


def _cron(line: str) -> str:
    fields, limits = line.split(), [(0, 59), (0, 23), (1, 31), (1, 12), (0, 7)]
    step = r"(\*|(\d+|[a-z]{3})(-(\d+|[a-z]{3}))?)(/[1-9]\d*)?"
    is_valid = len(fields) == len(limits) and all(
        re.fullmatch(rf"{step}(,{step})*", field.lower())
        and all(least <= int(number) <= most for number in re.findall(r"(?<![/\d])\d+", field))
        for field, (least, most) in zip(fields, limits, strict=True)
    )
    if not is_valid and line not in ("@hourly", "@daily", "@weekly", "@monthly"):
        raise ValueError(f"'{line}' is not a cron line. Give minute, hour, day, month and weekday, as in '30 2 * * *'")
    return line


Day = Annotated[date, BeforeValidator(_iso_day)]
Number = Annotated[float, Field(ge=0, le=1e12), BeforeValidator(yaml_number)]
PositiveNumber = Annotated[float, Field(gt=0, le=1e12), BeforeValidator(yaml_number)]
_CURRENCY_CODE = matching("[A-Za-z]{3}", "'{text}' is not a currency. Use a three-letter code such as EUR")
Currency = Annotated[str, _CURRENCY_CODE, AfterValidator(lambda code: code.upper())]
Text = Annotated[str, AfterValidator(lambda text: text.strip()), such_that(bool, "must not be empty")]
Cron = Annotated[Text, AfterValidator(_cron)]
_FOLDER_CURE = "'{text}' also names a folder. Use letters, digits, '.', '-' and '_', at most 80"
SourceName = Annotated[str, matching(r"(?a)[A-Za-z0-9][\w.-]{0,79}", _FOLDER_CURE)]
OneOrMany = Annotated[list[T], BeforeValidator(as_list)]
"""A single entry may be written without the brackets of a list."""
AtLeastOne = Annotated[list[T], Field(min_length=1), BeforeValidator(as_list)]
Globs = AtLeastOne[str]


class Dated(Section):
    """A dated section applies from `from` up to, but not including, `until`."""

    since: Day = Field(default=date.min, alias="from")
    until: Day = date.max

    @check
    def _in_order(self) -> None:
        if self.until <= self.since:
            raise KeyedError("until", "must be after `from`; `until` is the first day on which this no longer applies")

    def applies_on(self, day: date) -> bool:
        return self.since <= day < self.until

    def overlaps(self, other: "Dated") -> bool:
        return self.since < other.until and other.since < self.until


def repeated(names: Iterable[str]) -> str | None:
    return next((name for name, count in Counter(names).items() if count > 1), None)


def folded(name: str) -> str:
    """Names are compared in this form, since a Mac may save an accent as a character of its own."""
    return unicodedata.normalize("NFC", name.lower())


def label_key(key: str) -> str:
    """Spells a Kubernetes label key as OpenCost and Prometheus do."""
    return re.sub(r"[^A-Za-z0-9_]", "_", key)
