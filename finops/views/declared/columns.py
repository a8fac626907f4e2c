"""The columns that several views have."""

from collections.abc import Mapping
from typing import Any

from finops.views.keys import Key
from finops.views.names import value_title
from finops.views.view import column, summed


def named(key: Key, **options: Any) -> Any:
    def worded(row: Any, say: Any) -> str:
        return value_title(key, value, say) if (value := getattr(row, key.sql)) else ""

    return column(key.name.capitalize(), name=key.name, worded=worded, **options)


def coded(field: str, words: Mapping[str, str], **options: Any) -> Any:
    def worded(row: Any, say: Any) -> str:
        return say(words[code]) if (code := getattr(row, field)) in words else code or ""

    return column(options.pop("title", field.capitalize()), worded=worded, **options)


def main_cost(title: str = "Cost", **options: Any) -> Any:
    return summed(title, is_minor=False, may_be_unknown=True, **options)
