"""Reads logs in CSV, as databases export them and spreadsheets save them again."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from datetime import timedelta
from functools import partial
from itertools import chain
from pathlib import Path

import polars as pl
import pyarrow as pa

from finops.common.csv_text import csv_lines, find_header, header_key, missing_columns
from finops.common.days import iso_time, midnight
from finops.common.errors import SourceError
from finops.config.fields import repeated
from finops.config.spelling import DateOrder, DecimalMark, evident_date_order, parse_day, parse_number
from finops.config.spreadsheet import Spelling
from finops.sources.files import cut_off
from finops.sources.gateways.records import MAX_LINE_BYTES, RECORD_SCHEMA, as_utf8, too_long

_OVERFLOW = "overflow"
_FEW_VALUES = 10
_DATE_AND_TIME = (
    r"^(?<date>.*?)(?:,?[T ]+(?<hour>\d{1,2})(?<rest>:\d\d(?::\d\d(?:[.,]\d+)?)?) ?(?<half>(?i)[ap]m)? ?(?<zone>.*))?$"
)

csv.field_size_limit(MAX_LINE_BYTES)


def csv_records(
    path: Path,
    head: bytes,
    rest: Iterator[bytes],
    paths: dict[str, list[str]],
    mapped: list[list[str]],
    spelling: Spelling,
) -> Iterator[pa.Table]:
    """Yields each row as a JSON object of the mapped columns, with numbers and times in their plain form.

    `mapped` are the columns that the settings name, which the file must therefore have.
    """
    required = [paths[field] for field in ("started_at", "input_tokens", "output_tokens") if paths[field]]
    required += [names for names in mapped if names not in required]
    separator, titles, line, body = _split_header(path, head, required)
    columns = _positions(path, titles, paths)
    is_quote_padded = f'{separator} "'.encode() in body[:65536] and b'""' not in body[:65536]
    order = spelling.date_order
    texts = _whole_rows(path, chain([body], rest), line)
    for text in _uncut(path, texts, separator, len(titles), len(titles) - 1 in columns.values()):
        if is_quote_padded:
            text = text.replace(f'{separator} "'.encode(), f'{separator}"'.encode())
        frame, lines_read = _read(path, as_utf8(text), separator, len(titles), columns, line)
        line += lines_read
        for field, names in paths.items():
            for name in (name for name in names if name in columns):
                if field in ("started_at", "ended_at"):
                    order = order or evident_date_order(frame[name].drop_nulls().str.head(10).unique())
                    frame = _iso_times(path, frame, name, order)
                elif field.endswith("_tokens") or field == "images":
                    frame = _respell(path, frame, name, r"^\d+(\.\d{1,2})?$", _whole_number)
                elif field in ("spend", "duration_ms", "audio_seconds"):
                    frame = _plain_amounts(path, frame, name, separator, spelling.decimal_mark)
        record = (
            pl.when(pl.col(_OVERFLOW))
            .then(pl.lit("?"))
            .otherwise(pl.struct(*map(pl.col, columns)).struct.json_encode())
        )
        yield frame.select("#line", record).to_arrow().rename_columns(RECORD_SCHEMA.names).cast(RECORD_SCHEMA)


def _split_header(path: Path, head: bytes, required: list[list[str]]) -> tuple[str, list[str], int, bytes]:
    """Returns the separator, the titles, the number of the first line of data, and what follows the header."""
    if b"\n" not in head:
        head = head.replace(b"\r", b"\n")
    lines = head.split(b"\n", 200)
    text = as_utf8(b"\n".join(lines[:200])).decode()
    header = find_header(text, required)
    if absent := missing_columns(header.titles, required):
        raise SourceError(
            f"{path} is neither JSON nor a table with the column {' and '.join(absent)}. "
            "Check the gateway's `format` and `fields`, or narrow its `files` pattern."
        )
    used = header.lines_above + header.height
    return header.separator, header.titles, used + 1, b"\n".join(lines[used:])


def _positions(path: Path, titles: list[str], paths: dict[str, list[str]]) -> dict[str, int]:
    keys = [header_key(title) for title in titles]
    wanted = {header_key(name): name for names in paths.values() for name in names}
    if twice := repeated(key for key in keys if key in wanted):
        raise SourceError(f"{path}: the column {wanted[twice]} is there twice. Remove or rename one.")
    return {name: keys.index(key) for key, name in wanted.items() if key in keys}


def _whole_rows(path: Path, blocks: Iterator[bytes], line: int) -> Iterator[bytes]:
    """Cuts at line ends outside quotes. What follows the last line end comes by itself."""
    tail = b""
    for block in blocks:
        text = tail + block
        end = text.rfind(b"\n") + 1
        quotes = text.count(b'"', 0, end)
        while quotes % 2:
            earlier = text.rfind(b"\n", 0, end - 1) + 1
            quotes, end = quotes - text.count(b'"', earlier, end), earlier
        line, tail = line + text.count(b"\n", 0, end), text[end:]
        if len(tail) > MAX_LINE_BYTES:
            raise too_long(path, line)
        if end:
            yield text[:end]
    if tail.strip():
        if tail.count(b'"') % 2:
            raise cut_off(path)
        yield tail


def _uncut(path: Path, texts: Iterator[bytes], separator: str, width: int, reads_last: bool) -> Iterator[bytes]:
    """Holds the last rows back until it is known that the file does not end inside a record."""
    last = b""
    for text in texts:
        if last and text.endswith(b"\n"):
            yield last
            last = b""
        last += text
    is_ended = last.endswith(b"\n")
    if not is_ended or last.rstrip(b"\r\n").rpartition(b"\n")[2].count(separator.encode()) < width - 1:
        lines = csv_lines(as_utf8(last).decode(), separator)
        *rows, final = [line.cells for line in lines if line.cells] or [[""] * width]
        # Some programs leave out a row's empty last cells, and a footer has one cell or no time.
        are_full = min(map(len, rows), default=0) >= width
        is_record = len(final) > 1 and re.search(r"\d:\d\d|\d{9}", " ".join(final))
        if len(final) < width and (not is_ended or (are_full and is_record)):
            raise cut_off(path)
        others = {row[width - 1] for row in rows if len(row) >= width}
        if reads_last and not last.endswith((b"\n", b"\r", b'"')) and _looks_cut(final[width - 1], others):
            raise SourceError(
                f"{path} is cut off inside its last cell, to judge by the rows above. Save it again or, if it is "
                "whole, end its last line with a line break."
            )
    if last:
        yield last if is_ended else last + b"\n"


def _looks_cut(cell: str, others: set[str]) -> bool:
    """A last line need not have a line end, so only the rest of the column can tell."""
    if cell in others or not others:
        return False
    if cell[:1].isdigit():
        # Among many numbers, one is the start of another by chance.
        is_start = len(others) < _FEW_VALUES and any(other.startswith(cell) for other in others)
        return is_start or cell[-1] in ".,:" or len(cell) < min(map(len, others - {""}), default=0)
    return any(other.startswith(cell) for other in others)


def _read(
    path: Path, text: bytes, separator: str, width: int, columns: dict[str, int], line: int
) -> tuple[pl.DataFrame, int]:
    # One column more than the header shows the rows whose cells have slipped.
    header = separator.join(map(str, range(width + 1))).encode() + b"\n"
    try:
        cells = pl.read_csv(
            io.BytesIO(header + text), separator=separator, infer_schema=False, truncate_ragged_lines=True
        )
    except pl.exceptions.PolarsError:
        raise SourceError(f"{path}: not valid CSV after line {line}. Look for a stray quote.") from None
    height = pl.sum_horizontal(pl.all().str.count_matches("\n", literal=True)).cast(pl.Int64) + 1
    frame = cells.select(
        (height.cum_sum() - height + line).alias("#line"),
        (pl.nth(width).str.strip_chars().fill_null("") != "").alias(_OVERFLOW),
        *(pl.nth(position).str.strip_chars().replace("", None).alias(name) for name, position in columns.items()),
    )
    return frame.filter(pl.any_horizontal(pl.col(name).is_not_null() for name in columns)), text.count(b"\n")


def _whole_number(text: str) -> str:
    """Tokens are whole, so 1,234 and 1.234 are both thousands."""
    return str(parse_number(text, "." if re.search(r",\d{3}$", text) else ","))


def _respell(path: Path, frame: pl.DataFrame, name: str, plain: str, convert: Callable[[str], str]) -> pl.DataFrame:
    """Converts each distinct unusual value. One that means nothing stays, and makes its row malformed."""
    spelled = {}
    for text in frame.filter(~pl.col(name).str.contains(plain))[name].unique(maintain_order=True):
        try:
            spelled[text] = convert(text)
        except ValueError as problem:
            if "spreadsheets." in str(problem):
                line = frame.filter(pl.col(name) == text)["#line"][0]
                raise SourceError(f"{path}, line {line}, column {name}: {problem}.") from None
    return frame.with_columns(pl.col(name).replace(spelled)) if spelled else frame


def _plain_amounts(
    path: Path, frame: pl.DataFrame, name: str, separator: str, mark: DecimalMark | None
) -> pl.DataFrame:
    if mark is None and separator != "," and frame[name].str.contains(r",\d+$").any():
        mark = ","
    plain = r"^\d+$" if mark == "," else r"^\d+(\.\d+)?([eE][-+]?\d+)?$"
    return _respell(path, frame, name, plain, lambda text: str(parse_number(text, mark)))


def _iso_day(text: str, order: DateOrder | None) -> str:
    if re.fullmatch(r"\d{9,}([.,]\d+)?", text):
        return text.replace(",", ".")
    if serial := re.fullmatch(r"(\d{5})[.,](\d+)", text):
        # A spreadsheet writes a day as a number, with the time as its fraction.
        return iso_time(midnight(parse_day(serial[1])) + timedelta(seconds=round(float(f"0.{serial[2]}") * 86400)))
    return str(parse_day(text, order))


def _iso_times(path: Path, frame: pl.DataFrame, name: str, order: DateOrder | None) -> pl.DataFrame:
    if frame[name].str.contains(r"^(\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d[\d.:+Z-]*|\d{9,}(\.\d+)?)$").all():
        return frame
    parts = frame[name].str.extract_groups(_DATE_AND_TIME).struct.unnest().with_columns(frame["#line"])
    parts = _respell(path, parts.rename({"date": name}), name, r"^\d{4}-\d\d-\d\d$", partial(_iso_day, order=order))
    hour, half = pl.col("hour").cast(pl.Int32), pl.col("half").str.to_lowercase()
    clock = pl.when(half.is_null()).then(hour).otherwise(hour % 12 + 12 * (half == "pm").cast(pl.Int32))
    rest = pl.col("rest").str.replace(",", ".").str.replace(r"^(:\d\d)$", "${1}:00")
    zone = pl.col("zone").str.replace(r"^(?:GMT|UTC)([-+][\d:]+).*", "${1}").str.replace(r"^([A-Za-z]{2})", " ${1}")
    time = " " + clock.cast(pl.String).str.zfill(2) + rest + zone
    return frame.with_columns(parts.select((pl.col(name) + time.fill_null("")).alias(name)))
