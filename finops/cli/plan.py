"""`finops plan`."""

import sys
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from finops.cli.query import json_text
from finops.cli.terminal import console, print_table
from finops.common.errors import ConfigError
from finops.common.figures import printable
from finops.config.workspace import SETTINGS_FILE, Workspace, workspace_dir
from finops.planning import tables
from finops.planning.move import move
from finops.planning.move_tables import move_tables
from finops.planning.rate import RateQuestion, propose_rate
from finops.planning.rate_tables import rate_tables
from finops.planning.scenario import price_years
from finops.planning.sensitivity import sensitivity
from finops.planning.sizing import filling, size_for_demand
from finops.planning.tables import Answer, Table
from finops.planning.tco import Question, settle_case, total_cost


def _print(answer: Answer, shown: Iterable[Table], *, as_json: bool) -> None:
    if as_json:
        print(json_text(answer))
        return
    for table in shown:
        numeric = [at for at in range(len(table.headers)) if at not in table.texts]
        print_table(table.title, table.headers, table.rows, numeric=numeric, total=table.total)
        if table.note:
            console().print("\n".join(map(printable, table.note.split("\n"))))


def answer_case(
    workspace: Workspace,
    command: str,
    question: Question,
    ranges: list[str],
    grid: str | None,
    html: Path | None,
    *,
    as_json: bool,
) -> None:
    case = settle_case(workspace, question)
    cost, effects = total_cost(workspace, case), sensitivity(workspace, case, ranges, grid)
    if command == "tco":
        headline = Table(f"{case.node_class} at {case.site}", ["", cost["currency"]], tables.headlines(cost))
        if not as_json:
            console().print(printable(cost["verdict"]["sentence"]), style="bold")
            console().print(printable(cost["verdict"]["basis"]))
        _print(cost, [headline, *tables.tco_tables(cost), tables.assumptions(cost)], as_json=as_json)
    else:
        _print(effects, [*tables.sensitivity_tables(effects), tables.assumptions(effects)], as_json=as_json)
    if html:
        from finops.planning.page import write_plan

        write_plan(html, workspace.settings, case, cost, effects)
        print(f"\nWrote {html}", file=sys.stderr if as_json else sys.stdout)


def answer_move(
    workspace: Workspace, api: str, model: str, month: str | None, max_utilisation: str | None, *, as_json: bool
) -> None:
    answer = move(workspace, api, model, month, max_utilisation)
    _print(answer, move_tables(answer), as_json=as_json)


def answer_rate(workspace: Workspace, question: RateQuestion, *, as_json: bool) -> None:
    answer = propose_rate(workspace, question)
    _print(answer, rate_tables(answer), as_json=as_json)
    if not as_json:
        print(f"\nFor finops.yaml:\n\nrate_card:\n  - {answer['rate_card_entry']}")


def answer_size(
    folder: Path | None,
    demand: dict[str, str],
    node_class: str | None,
    site: str | None,
    utilisation: str | None,
    growth: str | None,
    *,
    as_json: bool,
) -> None:
    """Sizing alone needs no workspace."""
    workspace = Workspace.open(folder) if folder or node_class or (workspace_dir() / SETTINGS_FILE).exists() else None
    answer: Answer = {}
    if demand and workspace and node_class:
        gpus = {"gpus": demand["gpus_per_node"]} if "gpus_per_node" in demand else {}
        case = settle_case(workspace, Question(node_class, site, None, None, {"utilisation": "1", **gpus}))
        answer = size_for_demand(demand, case.scenario.gpus)
        # The new nodes join those that share the site's opex.
        there = sum(one.site == case.site and one.is_in_service(case.day) for one in workspace.price_book.placements)
        case = replace(case, scenario=replace(case.scenario, site_nodes=there + answer["nodes_with_headroom"]))
        [year] = price_years(workspace, [case.scenario], case.day)
        answer |= {"yearly_cost": year.total * answer["nodes_with_headroom"], "currency": workspace.settings.currency}
        answer["assumptions"] += [
            one for one in case.assumptions if one["name"] not in ("utilisation", "gpus", "tokens_per_second")
        ]
    elif demand:
        answer = size_for_demand(demand, None)
    answer["filling"] = filling(workspace, utilisation, growth)
    if not (demand or answer["filling"]):
        raise ConfigError(
            "Give a demand with --requests-per-day, or --utilisation and --growth; or run a whole week first."
        )
    _print(answer, tables.size_tables(answer), as_json=as_json)
