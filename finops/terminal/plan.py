"""Prints the answers of `finops plan`."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from pathlib import Path

from finops.config.workspace import SETTINGS_FILE, Workspace, workspace_dir
from finops.planning.answers import document
from finops.planning.capacity import Capacity, capacity_tables
from finops.planning.case import Case
from finops.planning.move import Move
from finops.planning.move_tables import move_tables
from finops.planning.page import write_plan
from finops.planning.rate import Proposal
from finops.planning.rate_tables import rate_tables
from finops.planning.sensitivity import Sensitivity
from finops.planning.sizing import Size
from finops.planning.tables import assumptions, sensitivity_tables, size_tables
from finops.planning.tco import TotalCost
from finops.planning.tco_tables import headlines, tco_tables
from finops.render.rows import json_text
from finops.render.table import Table
from finops.render.text import print_table, say


def _print(answer: object, tables: Iterable[Table], *, as_json: bool) -> None:
    if as_json:
        print(json_text(document(answer)))
    else:
        for table in tables:
            print_table(table)


def show_node(
    workspace: Workspace,
    typed: Mapping[str, str],
    day: date | None,
    ranges: Sequence[str],
    grid: str | None,
    html: Path | None,
    *,
    is_tco: bool,
    use_samples: bool,
    as_json: bool,
) -> None:
    case = Case(workspace, typed, day)
    tco, effects = TotalCost(workspace, case, use_samples=use_samples), Sensitivity(workspace, case, ranges, grid)
    if is_tco and not as_json:
        say(tco.verdict.sentence, style="bold")
        say(tco.verdict.basis)
    tables = [headlines(tco), *tco_tables(tco)] if is_tco else sensitivity_tables(effects)
    _print(tco if is_tco else effects, [*tables, assumptions(tco.assumptions, tco.capex_left_out)], as_json=as_json)
    if html:
        write_plan(html, workspace.settings, case, tco, effects)
        print(f"\nWrote {html}", file=sys.stderr if as_json else sys.stdout)


def show_size(folder: Path | None, typed: Mapping[str, str], *, as_json: bool) -> None:
    """Sizing alone needs no workspace."""
    has_workspace = folder or typed.keys() & {"node_class", "model"} or (workspace_dir() / SETTINGS_FILE).exists()
    size = Size(Workspace.open(folder) if has_workspace else None, typed)
    _print(size, size_tables(size), as_json=as_json)


def show_capacity(workspace: Workspace, typed: Mapping[str, str], *, as_json: bool) -> None:
    answer = Capacity(workspace, typed)
    if not as_json:
        say(answer.verdict, style="bold")
        say(*answer.caveats)
    _print(answer, capacity_tables(answer), as_json=as_json)


def show_move(
    workspace: Workspace, api: str, model: str, month: str | None, limit: str | None, *, as_json: bool
) -> None:
    move = Move(workspace, api, model, month, limit)
    _print(move, move_tables(move), as_json=as_json)


def show_rate(workspace: Workspace, typed: Mapping[str, str], *, as_json: bool) -> None:
    proposal = Proposal(workspace, typed)
    _print(proposal, rate_tables(proposal), as_json=as_json)
    if not as_json:
        print(f"\nFor finops.yaml:\n\nrate_card:\n  - {proposal.rate_card_entry}")
