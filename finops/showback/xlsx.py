"""Writes tables as a spreadsheet. A night writes hundreds, for which openpyxl took longer than all pages together."""

import zipfile
from collections.abc import Iterable, Sequence
from datetime import date
from decimal import Decimal
from itertools import islice
from pathlib import Path
from string import ascii_uppercase
from xml.sax.saxutils import escape, quoteattr

from finops.showback.wording import name_text

MONEY, FINE, WHOLE = "#,##0.00", "#,##0.000000", "#,##0"
Column = tuple[str, int, str]
"""A title, a width, and one of those number formats or none."""

_ROWS_A_SHEET = 2**20 - 1
_DAY, _DAY_ZERO = "yyyy-mm-dd", date(1899, 12, 30)
# A cell names its style by its place in this list. The style of headings comes after them.
_FORMATS = ["", MONEY, FINE, WHOLE, _DAY]
_HEADING = len(_FORMATS)
_FIRST_OWN_FORMAT = 164
_SCHEMAS = "http://schemas.openxmlformats.org"
_SPREADSHEET = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main"'
_RELATIONS = f"{_SCHEMAS}/officeDocument/2006/relationships"
_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml"


class Workbook:
    """Text is always stored as text, so no name becomes a formula."""

    def __init__(self) -> None:
        self._sheets: dict[str, str] = {}

    def add(self, name: str, columns: Sequence[Column], rows: Iterable[Sequence[object]]) -> None:
        """What does not fit a sheet goes on in the next, such as `Lines 2`."""
        rest, number = iter(rows), 1
        self._sheets[name] = _sheet(columns, islice(rest, _ROWS_A_SHEET))
        while more := list(islice(rest, _ROWS_A_SHEET)):
            self._sheets[f"{name} {(number := number + 1)}"] = _sheet(columns, more)

    def save(self, path: Path) -> None:
        files = [f"worksheets/sheet{number}.xml" for number in range(1, len(self._sheets) + 1)]
        kinds = dict.fromkeys(files, "worksheet") | {"styles.xml": "styles"}
        listed = "".join(
            f'<sheet name={quoteattr(name)} sheetId="{number}" r:id="rId{number}"/>'
            for number, name in enumerate(self._sheets, 1)
        )
        parts = {
            "[Content_Types].xml": _content_types({"workbook.xml": "sheet.main"} | kinds),
            "_rels/.rels": _relationships({"xl/workbook.xml": "officeDocument"}),
            "xl/workbook.xml": f'<workbook {_SPREADSHEET} xmlns:r="{_RELATIONS}">'
            f"<bookViews><workbookView/></bookViews><sheets>{listed}</sheets></workbook>",
            "xl/_rels/workbook.xml.rels": _relationships(kinds),
            "xl/styles.xml": _styles(),
            **{f"xl/{file}": sheet for file, sheet in zip(files, self._sheets.values(), strict=True)},
        }
        with zipfile.ZipFile(path, "w") as archive:
            for name, xml in parts.items():
                # Without a time, the same figures give the same file.
                content = f'<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n{xml}'
                archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)


def _sheet(columns: Sequence[Column], rows: Iterable[Sequence[object]]) -> str:
    styles = [_FORMATS.index(number_format) for *_, number_format in columns]
    lines = [_row(1, [title or None for title, *_ in columns], styles, _HEADING)]
    lines += [_row(number, row, styles, 0) for number, row in enumerate(rows, 2)]
    widths = (f'<col min="{at}" max="{at}" width="{one[1]}" customWidth="1"/>' for at, one in enumerate(columns, 1))
    return (
        f'<worksheet {_SPREADSHEET}><dimension ref="A1:{ascii_uppercase[len(columns) - 1]}{len(lines)}"/>'
        '<sheetViews><sheetView workbookViewId="0">'
        '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>'
        f"<cols>{''.join(widths)}</cols><sheetData>{''.join(lines)}</sheetData></worksheet>"
    )


def _row(number: int, values: Sequence[object], styles: list[int], text_style: int) -> str:
    cells = []
    for column, (value, style) in enumerate(zip(values, styles, strict=True)):
        start = f'<c r="{ascii_uppercase[column]}{number}"'
        if isinstance(value, date):
            cells.append(f'{start} s="{_FORMATS.index(_DAY)}"><v>{(value - _DAY_ZERO).days}</v></c>')
        elif isinstance(value, Decimal | float | int):
            cells.append(f'{start} s="{style}"><v>{float(value):.16g}</v></c>')
        elif value:
            text = f'<is><t xml:space="preserve">{escape(name_text(value))}</t></is>'
            cells.append(f'{start} s="{text_style}" t="inlineStr">{text}</c>')
    return f'<row r="{number}">{"".join(cells)}</row>'


def _styles() -> str:
    own = dict(enumerate(_FORMATS[1:], _FIRST_OWN_FORMAT))
    formats = "".join(f'<numFmt numFmtId="{number}" formatCode="{code}"/>' for number, code in own.items())
    fonts = "".join(f'<font>{bold}<sz val="11"/><name val="Calibri"/></font>' for bold in ("", "<b/>"))
    # Excel expects these two fills, though no cell has one.
    fills = "".join(f'<fill><patternFill patternType="{kind}"/></fill>' for kind in ("none", "gray125"))
    applied = 'applyNumberFormat="1" applyFont="1"'
    cells = "".join(
        f'<xf numFmtId="{number}" fontId="{font}" fillId="0" borderId="0" xfId="0" {applied}/>'
        for number, font in [(0, 0), *((number, 0) for number in own), (0, 1)]
    )
    return (
        f'<styleSheet {_SPREADSHEET}><numFmts count="{len(own)}">{formats}</numFmts>'
        f'<fonts count="2">{fonts}</fonts><fills count="2">{fills}</fills>'
        '<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>'
        '<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>'
        f'<cellXfs count="{_HEADING + 1}">{cells}</cellXfs>'
        '<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>'
    )


def _content_types(kinds: dict[str, str]) -> str:
    own = (f'<Override PartName="/xl/{file}" ContentType="{_TYPE}.{kind}+xml"/>' for file, kind in kinds.items())
    return (
        f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">'
        '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
        f'<Default Extension="xml" ContentType="application/xml"/>{"".join(own)}</Types>'
    )


def _relationships(kinds: dict[str, str]) -> str:
    listed = "".join(
        f'<Relationship Id="rId{number}" Type="{_RELATIONS}/{kind}" Target="{file}"/>'
        for number, (file, kind) in enumerate(kinds.items(), 1)
    )
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{listed}</Relationships>'
