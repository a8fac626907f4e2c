"""Copies the settings and the price book for a close. The copies last for years, so they hold no secret or address."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from pathlib import Path
from urllib.parse import urlsplit

import yaml

from finops.common.csv_text import as_csv
from finops.config.amounts import spell_out_signs
from finops.config.manual_amounts import Adjustment, ManualAmount, read_actuals, table_reader
from finops.config.register import REGISTER, Placement, register_rows
from finops.config.spelling import plain_number
from finops.config.spreadsheet import Row, table_path
from finops.config.workspace import Workspace
from finops.config.yaml_file import as_text, compose, plain_content
from finops.stages.inputs.private_text import without_private_text


def kept_settings(path: Path) -> str:
    def drop(entry: object, *keys: str) -> None:
        if isinstance(entry, dict):
            for key in keys:
                entry.pop(key, None)

    content = plain_content(compose(path))
    drop(content, "delivery", "s3", "postgres", "celery", "portal")
    clusters = [cluster.get(kind) for cluster in content["clusters"] for kind in ("opencost", "prometheus")]
    for source in filter(None, [*clusters, *(content.get("gateways") or []), *(content.get("bills") or [])]):
        drop(source, "headers", "params")
        if source.get("url"):  # A proxy may take its key in the path.
            source["url"] = urlsplit(source["url"])._replace(path="").geturl()
    for slurm in filter(None, (cluster.get("slurm") for cluster in content["clusters"])):
        drop(slurm, "account_command")
        if slurm.get("command"):  # Its arguments may hold a password.
            slurm["command"] = ["sacct"]
    for team in ((content.get("teams") or {}).get("directory") or {}).values():
        drop(team, "recipients", "viewers")
    return yaml.safe_dump(content, sort_keys=False, allow_unicode=True)


def kept_price_book(workspace: Workspace) -> dict[str, str]:
    """Returns the files. Dates, numbers and currencies are spelled out, so that all releases read them alike."""
    book, settings = workspace.price_book, workspace.settings
    reader, clusters = table_reader(book.hardware, settings), [cluster.name for cluster in settings.clusters]
    nodes = register_rows(book.register_path, book.hardware, clusters, reader)
    files = {
        "hardware.yaml": _hardware(book.hardware_path, book.currency),
        "nodes.csv": _table(REGISTER.required, [_node(row, placement) for row, placement in nodes]),
    }
    if table_path(workspace.pricing_dir, "adjustments").exists():
        files["adjustments.csv"] = _table(["date", "amount"], [_adjustment(one) for one in book.adjustments])
    if (path := table_path(workspace.pricing_dir, "actuals")).exists():
        actuals = [
            _amount(one) | {"month": f"{one.month:%Y-%m}"} for one in read_actuals(path, book.hardware, settings)
        ]
        files["actuals.csv"] = _table(["month", "part", "amount"], actuals)
    return files


def _hardware(path: Path, currency: str) -> str:
    root = compose(path)
    if root:
        spell_out_signs(root, path, currency)
    return as_text(root)


def _node(row: Row, placement: Placement) -> Mapping[str, object]:
    cells = {column: getattr(placement, column, cell) for column, cell in row.cells.items() if column != "currency"}
    if paid := placement.capex:
        cells["capex"] = f"{plain_number(Decimal(repr(paid.value)))} {paid.currency or ''}".strip()
    return cells


def _amount(entry: ManualAmount) -> dict[str, object]:
    return {**entry.row.cells, "amount": plain_number(entry.amount), "currency": entry.currency}


def _adjustment(entry: Adjustment) -> Mapping[str, object]:
    spelled = {
        "date": entry.since,
        "until": entry.until,
        "for_month": entry.for_month and f"{entry.for_month:%Y-%m}",
        "description": without_private_text(entry.description),
    }
    return _amount(entry) | {column: value for column, value in spelled.items() if column in entry.row.cells}


def _table(first: Sequence[str], rows: Sequence[Mapping[str, object]]) -> str:
    titles = dict.fromkeys([*first, *(name for row in rows for name in row)])
    return as_csv(titles, (map(row.get, titles) for row in rows))
