"""Writes rows of plain values as a table, as CSV or as JSON. Amounts are not rounded."""

import csv
import io
import json
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from decimal import Decimal
from itertools import islice
from typing import Any, TextIO

import msgspec

from finops.common.safe_text import spreadsheet_text
from finops.render.table import Table
from finops.render.text import print_table

MOST_TABLE_ROWS = 1000
encode_json = msgspec.json.Encoder(decimal_format="number", enc_hook=str).encode


def print_rows(names: list[str], rows: Iterable[Sequence[Any]], output: str) -> None:
    _PRINTERS[output](names, ([plain(value) for value in row] for row in rows))


def json_text(document: object) -> str:
    return _for_any_locale(msgspec.json.format(encode_json(document)).decode())


def _for_any_locale(text: str) -> str:
    """JSON is UTF-8. Where the output is not, JSON's own escapes keep it within ASCII."""
    if (sys.stdout.encoding or "utf-8").lower() in ("utf-8", "utf8"):
        return text
    return re.sub(r"[^\x00-\x7f]+", lambda match: json.dumps(match[0])[1:-1], text)


def plain(value: Any) -> Any:
    """Drops the zeros with which its type pads a decimal, and writes a time in UTC."""
    if isinstance(value, Decimal):
        text = f"{value:zf}"
        return Decimal(text.rstrip("0").rstrip(".") if "." in text else text)
    if isinstance(value, datetime) and value.tzinfo:
        return value.astimezone(UTC).isoformat().replace("+00:00", "Z")
    if isinstance(value, dict):
        return {key if isinstance(key, str) else str(plain(key)): plain(one) for key, one in value.items()}
    return value


def _print_table(names: list[str], rows: Iterator[list[Any]]) -> None:
    table = Table("", islice(rows, MOST_TABLE_ROWS))
    for index, name in enumerate(names):
        values = [row[index] for row in table.rows]
        add = table.number if any(isinstance(value, Decimal | float | int) for value in values) else table.text
        add(name, _column_text(values))
    print_table(table)
    if next(rows, None) is not None:
        print(f"Only the first {MOST_TABLE_ROWS} rows are shown. --format csv prints them all.")


def _column_text(values: list[Any]) -> list[str]:
    """Fractions get one number of places per column, at most six."""
    fractions = [value for value in values if isinstance(value, Decimal | float)]
    places = max((len(f"{value:.6f}".rstrip("0").partition(".")[2]) for value in fractions), default=0)
    return [f"{value:z.{places}f}" if isinstance(value, Decimal | float) else _text(value) for value in values]


def _text(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key}={_text(one)}" for key, one in value.items())
    return "NULL" if value is None else str(value)


def write_csv(file: TextIO, rows: Iterable[Sequence[Any]], line_end: str) -> None:
    def cell(value: Any) -> Any:
        if isinstance(value, dict):
            return encode_json(value).decode()
        return (
            spreadsheet_text(value) if isinstance(value, str) else f"{value:f}" if isinstance(value, Decimal) else value
        )

    csv.writer(file, lineterminator=line_end).writerows(map(cell, row) for row in rows)


def _print_csv(names: list[str], rows: Iterator[list[Any]]) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # CSV has no escapes, so only UTF-8 holds every name.
        sys.stdout.reconfigure(encoding="utf-8")
    csv.writer(sys.stdout, lineterminator="\n").writerow(names)
    write_csv(sys.stdout, rows, "\n")


def _print_json(names: list[str], rows: Iterator[list[Any]]) -> None:
    keys = [f"{name}_{index}" if name in names[:index] else name for index, name in enumerate(names)]
    objects = [encode_json(dict(zip(keys, row, strict=True))).decode() for row in rows]
    print(_for_any_locale("[" + ",\n ".join(objects) + "]"))


_PRINTERS = {"table": _print_table, "csv": _print_csv, "json": _print_json}
