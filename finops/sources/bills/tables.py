"""Opens a Parquet or CSV file of a bill as a table, and finds out whether it is cut off or damaged."""

import codecs
import re
from collections import deque
from pathlib import Path

from finops.common.csv_text import find_header
from finops.common.errors import SourceError
from finops.engine.database import Engine, quote_name, quote_paths, quote_text
from finops.sources.bills.cells import COLUMNS, REQUIRED_CELLS, Column, NoBillError, Table, title_key
from finops.sources.bills.layouts import is_table
from finops.sources.files import raw_blocks, text_blocks

_HEAD_BYTES = 2**16
_BUFFER_BYTES = 2**22
"""DuckDB's own buffers do not fit a small `memory_limit`."""
_MOST_TITLE_ROWS = 10
_GZIP = b"\x1f\x8b"
_TAGS = ("allocated_tags", "tags", "labels", "vendor_tags", "project_labels")
_CATEGORIES = ("Usage", "Purchase", "Tax", "Credit", "Adjustment")


class MalformedCsvError(SourceError):
    """The file may still be readable once its lines are tidied."""


def open_table(engine: Engine, path: Path, name: str, *, tidy: bool) -> Table:
    """With `tidy`, the lines of a CSV file may end in different ways, or hold only spaces."""
    try:
        with path.open("rb") as file:
            start = file.read(_HEAD_BYTES)
    except OSError as error:
        raise SourceError(f"{name} cannot be read ({error.strerror}). Check its permissions.") from None
    if start.startswith(b"PAR1"):
        scan = f"read_parquet({quote_paths([path])}, hive_partitioning = false, binary_as_string = true)"
        described = engine.execute(f"describe from {scan}").fetchall()
        return Table(name, scan, [Column(title, title, kind) for title, kind, *_ in described])
    return _csv(path, name, start, engine.scratch, tidy=tidy)


def _csv(path: Path, name: str, start: bytes, scratch: Path, *, tidy: bool) -> Table:
    blocks = text_blocks(path)
    try:
        head = next(blocks, b"")
    except SourceError as error:
        raise error if is_table(name) else NoBillError(str(error)) from None
    if not head.strip():
        raise NoBillError(f"{name} is empty. Copy it again, or move it out of the bill's `files`.")
    if head.lstrip().startswith((b"{", b"[")) and b'"results"' in head:
        raise NoBillError(f"{name} looks like a reply of a cost API. Set the bill's `format` to openai or anthropic.")
    top = head[:_HEAD_BYTES].splitlines(keepends=True)[:_MOST_TITLE_ROWS]
    header = find_header(b"".join(top).decode(errors="replace"), [COLUMNS[cell] for cell in REQUIRED_CELLS])
    offset, titles = sum(map(len, top[: header.lines_above])), header.titles
    is_gzip = start.startswith(_GZIP) and not tidy
    written = next(raw_blocks(path))[:_HEAD_BYTES] if is_gzip else start
    if "billedcost" in map(title_key, titles) and (
        offset or not head.startswith(written.removeprefix(codecs.BOM_UTF8))
    ):
        is_gzip = False
        with (path := scratch / "unpacked.csv").open("wb") as file:
            file.write(head[offset:])
            file.writelines(blocks)
    if tidy:
        with path.open(encoding="latin-1") as lines, (path := scratch / "tidy.csv").open("wb") as file:
            file.writelines((line if line.strip(" \t\n") else "\n").encode("latin-1") for line in lines)
    columns = [Column(title.strip(), f"c{number}") for number, title in enumerate(titles)]
    # Nothing is left to DuckDB's guess, which can skip rows.
    options = (
        f"columns = {{{', '.join(f'{one.name}: {quote_text(one.type)}' for one in columns)}}}, auto_detect = false, "
        f"header = true, delim = {quote_text(header.separator)}, quote = '\"', escape = '\"', strict_mode = true, "
        f"compression = '{'gzip' if is_gzip else 'none'}', hive_partitioning = false, buffer_size = {_BUFFER_BYTES}"
    )
    return Table(name, f"read_csv({quote_paths([path])}, {options})", columns, header.lines_above + 1)


def last_byte(path: Path) -> bytes:
    """Reads a CSV file to its end, which also checks gzip's checksum. DuckDB ignores that."""
    return b"".join(deque(text_blocks(path), maxlen=2)).rstrip(b" \t")[-1:]


def refuse_cut_record(engine: Engine, table: Table, columns: dict[str, Column], ending: bytes) -> None:
    """Some programs write no line end after the last record, so it is believed if its last cell is plainly whole."""
    cell = next((cell for cell, column in columns.items() if column == table.columns[-1]), None)
    if ending in b"\r\n" or cell in (None, "currency", "invoice", "billing_account"):
        return
    last, twin = quote_name(table.columns[-1].name), {"billed": "effective", "effective": "billed"}.get(cell or "")
    other = quote_name(columns[twin].name) if twin in columns else "null"
    query = f"""
        select position, coalesce(text, ''), text = other, count(*) over (partition by text) > 1
        from (select {last} as text, {other} as other, row_number() over () as position from {table.scan})
        order by position desc limit 1
    """
    for position, text, equals_twin, is_repeated in engine.execute(query).fetchall():
        if twin:
            is_whole = equals_twin or ending == b'"'
        elif cell == "category" and text in _CATEGORIES:
            is_whole = True
        elif cell in _TAGS:
            is_whole = text.endswith(("}", "]")) or (is_repeated and (text or ending != b'"'))
        else:
            is_whole = is_repeated or ending == b'"' or (cell.endswith(("_start", "_end")) and text.endswith("Z"))
        if not is_whole:
            raise SourceError(
                f"{table.name}, row {position + table.header_rows} seems cut off in {table.columns[-1].title}, as the "
                "file ends there without a line end. Copy it again or, if it is whole, add a line end."
            )


def unreadable(name: str, table: Table | None, said: str) -> SourceError:
    """Puts what DuckDB `said` into other words, as its own message quotes the row."""
    if not (table and table.header_rows):
        return SourceError(f"{name} is cut off or damaged. Copy it again, or move it out of the bill's `files`.")
    line = re.search(r"CSV Error on Line: (\d+)", said)
    place = f"{name}, row {int(line[1]) + table.header_rows - 1}" if line else name
    if counts := re.search(r"Expected Number of Columns: (\d+) Found: (\d+)", said):
        problem = f"has {'fewer' if int(counts[2]) < int(counts[1]) else 'more'} cells than the header's {counts[1]}"
    elif "unicode" in said.lower():
        return SourceError(f"{place} is not UTF-8. Save the file as UTF-8, or export the bill again.")
    elif "unterminated quote" in said:
        problem = "has a quote that is not closed, or not doubled"
    else:
        problem = "is not well-formed CSV"
    return MalformedCsvError(f"{place} {problem}. Copy the file again as the vendor wrote it, or mend it.")
