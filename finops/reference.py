"""Writes the reference pages from the declarations: `python -m finops.reference docs`."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import typer

from finops import schema
from finops.cli.main import app
from finops.engine.catalog import RELATIONS, STAGES, relations_of
from finops.schema.vocabulary import Vocabulary
from finops.stages.lineage import asset_parents

_GENERATED = "Generated from `finops/schema/` by `make docs`."


def _cell(text: str) -> str:
    return text.replace("<", "&lt;").replace("__", r"\_\_") if "`" not in text else text


def _command_lines(name: str, command: Any) -> Iterator[str]:
    """Describes a command and those below it. Typer does not export the class of its commands."""
    yield from ["", f"## {name}", "", command.help]
    context = command.context_class(command)
    flags = [flag.get_help_record(context) for flag in command.params if flag.name != "workspace"]
    if flags:
        yield from ["", "| Argument or flag | Meaning |", "|---|---|"]
    for usage, meaning in flags:
        without_type = re.sub(r" <[^|>]*>", "", usage)
        yield "| " + " | ".join(cell.replace("|", r"\|") for cell in (f"`{without_type}`", _cell(meaning))) + " |"
    for word, below in getattr(command, "commands", {}).items():
        yield from _command_lines(f"{name} {word}", below)


def commands_page() -> str:
    lines = [
        "# Commands",
        "",
        "Every command takes `--help`, and `--workspace DIR` or `-w DIR`. The default workspace is `FINOPS_WORKSPACE`,",
        "or else the current folder. Generated from the commands' help by `make docs`.",
        *_command_lines("finops", typer.main.get_command(app)),
    ]
    return "\n".join(lines) + "\n"


def _seen_by(access: schema.Access) -> str:
    when = "on all days of the month that have been run" if access.owned_on == ("month",) else "on that day"
    usual = f"Admins, and viewers that have the team {when}." if access.owner else "Admins."
    return access.seen_by or ("Admins and all viewers." if access.is_for_everyone else usual)


def data_dictionary() -> str:
    lines = [
        "# Data dictionary",
        "",
        f"The tables of `data/finops.duckdb`. The same texts are its table and column comments. {_GENERATED}",
        "",
        " · ".join(f"[{name}](#{name})" for name in schema.tables()),
    ]
    for name, table in schema.tables().items():
        lines += ["", f"## {name}", "", _cell(table.description), ""]
        lines += [f"One row per {', '.join(f'`{column}`' for column in table.key)}.", ""]
        lines += [f"[Seen by](../how-to/operator/access.md#what-a-viewer-sees): {_seen_by(table.access)}", ""]
        lines += ["| Column | Type | Meaning |", "|---|---|---|"]
        lines += [f"| `{column.name}` | {column.sql_type} | {_cell(column.description)} |" for column in table.columns]
    return "\n".join(lines) + "\n"


def findings_page() -> str:
    lines = [
        "# Findings",
        "",
        "A finding reports a gap or a doubt in the data. The amount concerned is held aside on `__unobserved__`, kept",
        "out of the ledger, or marked as an estimate. It is a row in the table `findings`, and does not fail the run.",
        "",
        "An `error` stops a close, as some cost is unknown or may count twice. A `warning` asks for what would",
        f"make the figures more complete, and `info` explains one. {_GENERATED}",
        "",
        "| Code | Severity | Meaning | Cure |",
        "|---|---|---|---|",
    ]
    for one in schema.finding_codes():
        cure = one.cure_in(Vocabulary()) + (f" Under Slurm: {one.cure_for_jobs}" if one.cure_for_jobs else "")
        lines.append(f"| `{one.code}` | {one.severity} | {one.meaning_in(Vocabulary())} | {cure} |")
    return "\n".join(lines) + "\n"


def lineage_page() -> str:
    lines = [
        "# Lineage",
        "",
        "What each asset and each query is made from. Generated from `sql/` by `make docs`;",
        "[Architecture](../developing/architecture.md) explains the stages.",
        "",
        "## Assets",
        "",
        "Dagster shows the same graph. A row leaves out an asset if another in the row is made from it.",
        "`rules` is `finops.yaml`, and `price_book` the files in `pricing/`.",
        "",
        "| Asset | Is made from |",
        "|---|---|",
        *(f"| `{name}` | {', '.join(parents)} |" for name, parents in asset_parents().items()),
    ]
    for name, stage in STAGES.items():
        handed_on = [*stage.outputs, *(schema.tables() if name == "ledger" else [])]
        lines += ["", f"## {stage.folder}", "", stage.purpose]
        lines += ["It hands on the relations in bold."] if set(handed_on) & set(RELATIONS) else []
        lines += ["", "| Topic | Relation | Reads |", "|---|---|---|"]
        for one in relations_of(name):
            relation, mark = RELATIONS[one], "**" * (one in handed_on)
            link = f"{mark}[{one}](../../sql/{relation.path.as_posix()}){mark}"
            lines.append(f"| {relation.path.parent.name} | {link} | {', '.join(relation.reads)} |")
    return "\n".join(lines) + "\n"


def pages() -> dict[str, str]:
    return {
        "commands.md": commands_page(),
        "data-dictionary.md": data_dictionary(),
        "findings.md": findings_page(),
        "lineage.md": lineage_page(),
    }


if __name__ == "__main__":
    for file_name, text in pages().items():
        Path(sys.argv[1], "reference", file_name).write_text(text, "utf-8")
