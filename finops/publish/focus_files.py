"""Writes a month's FOCUS files: the whole month, and an extract for each team and namespace."""

import json
import uuid
from datetime import date
from pathlib import Path
from typing import Any

import polars as pl

from finops import __version__, schema
from finops.config.settings import Settings
from finops.days import DAY, iso_time, midnight, now
from finops.engine import Engine, quote_name, scan
from finops.model.ledgers import Ledger
from finops.safe_text import FORMULA_START, namespace_folder, team_folder

_SCHEMA_CREATED = "2026-12-25T00:00:00Z"
_DATA_TYPES = {"text": "STRING", "json": "JSON", "time": "DATETIME"}


def write_focus_files(engine: Engine, settings: Settings, ledger: Ledger, folder: Path) -> None:
    columns = [column for column in schema.tables()["focus"].columns if column.since <= settings.focus_version]
    # Before 1.3 there is no AllocatedTags, so Tags must name the consumer on every row.
    tags = (
        "Tags" if settings.focus_version == "1.3" else "json_object('team', x_Team, 'namespace', x_Namespace)::varchar"
    )
    selected = ", ".join(f"{tags} as Tags" if one.name == "Tags" else quote_name(one.name) for one in columns)
    folder.mkdir(parents=True)
    engine.write(f"select {selected} from {scan([ledger.path('focus')])}", folder / "focus.parquet")

    rows = pl.read_parquet(folder / "focus.parquet", glob=False, hive_partitioning=False)
    _write_csv(rows, folder)
    for (team,), extract in rows.partition_by("x_Team", as_dict=True).items():
        _write_csv(extract, folder / team_folder(team))
    in_namespaces = rows.filter(pl.col("x_Namespace") != "__none__")
    for (cluster, namespace), extract in in_namespaces.partition_by(
        "SubAccountName", "x_Namespace", as_dict=True
    ).items():
        _write_csv(extract, folder / namespace_folder(cluster, namespace))

    days = engine.rows(
        f"select day, bool_and(status = 'complete') as is_complete from {scan([ledger.path('coverage')])} "
        "group by day order by day"
    )
    metadata = _metadata(settings, columns, {row["day"]: row["is_complete"] for row in days})
    (folder / "metadata.json").write_text(json.dumps(metadata, indent=1, ensure_ascii=False) + "\n", "utf-8")


def _write_csv(rows: pl.DataFrame, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    as_text = rows.with_columns(pl.col(pl.String).str.replace(FORMULA_START, "'$0"))
    as_text.write_csv(folder / "focus.csv", datetime_format="%Y-%m-%dT%H:%M:%SZ")


def _metadata(settings: Settings, columns: list[schema.Column], days: dict[date, bool]) -> dict[str, Any]:
    definitions = [_definition(column) for column in columns]
    described = {
        "SchemaId": str(uuid.uuid5(uuid.NAMESPACE_OID, json.dumps([settings.focus_version, definitions]))),
        "FocusVersion": settings.focus_version,
        "CreationDate": _SCHEMA_CREATED,
        "DataGeneratorVersion": __version__,
    }
    generator = {"DataGenerator": {"DataGenerator": "finops"}}
    if settings.focus_version != "1.3":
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
    if column.name == "Tags":
        definition["ProviderTagPrefixes"] = []
    return definition
