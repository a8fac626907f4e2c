"""Writes a month's FOCUS files: the whole month, and an extract for each team and namespace."""

import io
import json
import math
import uuid
from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import Any

import polars as pl
import pyarrow.parquet as pq

from finops import __version__, schema
from finops.common.days import DAY, iso_time, midnight, month_span, now
from finops.common.progress import counted
from finops.common.safe_text import FORMULA_START, namespace_folder, team_folder
from finops.config.settings import Settings
from finops.engine.database import Engine, quote_name, scan
from finops.stages.ledger_tables import Ledger

_SCHEMA_CREATED = "2026-12-29T00:00:00Z"
_BATCH_ROWS = 40_000
_OWNER = ["x_Team", "SubAccountName", "x_Namespace"]
# Before 1.3 there is no AllocatedTags, so Tags must name the consumer on every row.
_TAGS_OF_CONSUMER = "coalesce(Tags, AllocatedTags, json_object('team', x_Team, 'namespace', x_Namespace)::varchar)"
_DATA_TYPES = {"text": "STRING", "json": "JSON", "time": "DATETIME"}


def write_focus_files(engine: Engine, settings: Settings, ledger: Ledger, folder: Path) -> None:
    columns = schema.export_columns(settings.focus_version)
    values = {one.name: f"cast(null as {one.sql_type})" for one in columns if one.is_unused}
    engine.build("focus_centre")
    engine.execute(
        "set variable centres = (select centres from focus_centre where month = ?)", month_span(ledger.month)[0]
    )
    values["x_CostCentre"] = "cost_centre_of(getvariable('centres'), x_Team, ChargeClass, ChargePeriodStart)"
    if settings.focus_version < "1.3":
        values["Tags"] = _TAGS_OF_CONSUMER
    selected = ", ".join(f"{values.get(one.name, quote_name(one.name))} as {quote_name(one.name)}" for one in columns)
    folder.mkdir(parents=True, exist_ok=True)
    engine.write(f"select {selected} from {scan([ledger.path('focus')])}", folder / "focus.parquet")
    _write_csv(folder)

    days = engine.rows(
        f"select day, bool_and(status = 'complete') as is_complete from {scan([ledger.path('coverage')])} "
        "group by day order by day"
    )
    metadata = _metadata(settings, columns, {row["day"]: row["is_complete"] for row in days})
    (folder / "metadata.json").write_text(json.dumps(metadata, indent=1, ensure_ascii=False) + "\n", "utf-8")


def _write_csv(folder: Path) -> None:
    """Reads the folder's Parquet file in batches. Each row is formatted once, and copied to up to three files."""
    with (folder / "focus.parquet").open("rb") as file:
        source = pq.ParquetFile(file)
        header = ",".join(source.schema_arrow.names).encode() + b"\n"

        def append(place: Path, lines: list[bytes]) -> None:
            (folder / place).mkdir(parents=True, exist_ok=True)
            with (folder / place / "focus.csv").open("ab") as csv:
                csv.write(b"" if csv.tell() else header)
                csv.write(b"".join(lines))

        append(Path(), [])
        batches = math.ceil(source.metadata.num_rows / _BATCH_ROWS)
        for batch in counted(source.iter_batches(_BATCH_ROWS), "parts of focus.csv", batches):
            rows = pl.DataFrame(batch)
            lines = _csv_lines(rows)
            append(Path(), lines)
            for place, numbers in _extracts(rows).items():
                append(place, [lines[number] for number in sorted(numbers)])


def _extracts(rows: pl.DataFrame) -> dict[Path, list[int]]:
    """Returns the numbers of each folder's rows. It groups by owner first, as a folder's name is slow to work out."""
    extracts: dict[Path, list[int]] = defaultdict(list)
    for *owner, numbers in rows.with_row_index().group_by(_OWNER).agg("index").iter_rows():
        for place in _folders_of(*owner):
            extracts[place] += numbers
    return extracts


def extract_folders(engine: Engine, ledger: Ledger) -> set[Path]:
    """Returns the folders that get a FOCUS extract."""
    owners = engine.execute(f"select distinct {', '.join(_OWNER)} from {scan([ledger.path('focus')])}").fetchall()
    return {place for owner in owners for place in _folders_of(*owner)}


def _folders_of(team: str, cluster: str, namespace: str) -> list[Path]:
    return [team_folder(team), *([] if namespace == "__none__" else [namespace_folder(cluster, namespace)])]


def _csv_lines(rows: pl.DataFrame) -> list[bytes]:
    texts = [name for name, kind in rows.schema.items() if kind == pl.String]
    # Every sign that starts a formula sorts before the letters, and a minimum is found faster than a pattern.
    least = rows.select(pl.col(texts).min()).row(0, named=True)
    risky = [name for name in texts if (least[name] or "") < "A" and rows[name].str.contains(FORMULA_START).any()]
    as_text = rows.with_columns(pl.col(risky).str.replace(FORMULA_START, "'$0"))
    csv = io.BytesIO()
    as_text.write_csv(csv, include_header=False, datetime_format="%Y-%m-%dT%H:%M:%SZ")
    csv.seek(0)
    lines = csv.readlines()
    return lines if len(lines) == len(rows) else list(_whole_rows(lines))


def _whole_rows(lines: list[bytes]) -> Iterator[bytes]:
    """Joins the lines of a row in which a name holds a line break. A row ends where its quotes are all closed."""
    row = b""
    for line in lines:
        row += line
        if row.count(b'"') % 2 == 0:
            yield row
            row = b""


def _metadata(settings: Settings, columns: list[schema.Column], days: dict[date, bool]) -> dict[str, Any]:
    definitions = [_definition(column) for column in columns]
    described = {
        "SchemaId": str(uuid.uuid5(uuid.NAMESPACE_OID, json.dumps([settings.focus_version, definitions]))),
        "FocusVersion": settings.focus_version,
        "CreationDate": _SCHEMA_CREATED,
        "DataGeneratorVersion": __version__,
    }
    generator = {"DataGenerator": {"DataGenerator": "finops"}}
    if settings.focus_version < "1.3":
        return generator | {"Schema": [described | {"ColumnDefinition": definitions}]}
    name, updated = f"{settings.organisation}: GPU cluster cost", iso_time(now())
    instance = {"DatasetInstanceId": str(uuid.uuid5(uuid.NAMESPACE_OID, name))}
    sectors = [
        {
            "TimeSectorStart": iso_time(midnight(day)),
            "TimeSectorEnd": iso_time(midnight(day + DAY)),
            "TimeSectorComplete": is_complete,
            "TimeSectorLastUpdated": updated,
        }
        for day, is_complete in days.items()
    ]
    return generator | {
        "DatasetInstance": [instance | {"DatasetInstanceName": name, "FocusDatasetId": "CostAndUsage"}],
        "Recency": [
            instance | {"DatasetInstanceLastUpdated": updated, "RecencyLastUpdated": updated, "TimeSectors": sectors}
        ],
        "Schema": [described | instance | {"ColumnDefinition": definitions}],
    }


def _definition(column: schema.Column) -> dict[str, Any]:
    definition: dict[str, Any] = {"ColumnName": column.name, "DataType": _DATA_TYPES.get(column.kind, "DECIMAL")}
    if definition["DataType"] == "DECIMAL":
        precision, scale = column.sql_type.removeprefix("DECIMAL(").removesuffix(")").split(",")
        definition |= {"NumericPrecision": int(precision), "NumberScale": int(scale)}
    elif column.kind != "time":
        definition["StringEncoding"] = "UTF-8"
    if column.is_deprecated:
        definition["Deprecated"] = True
    if column.name == "Tags":
        definition["ProviderTagPrefixes"] = []
    return definition
