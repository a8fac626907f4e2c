"""Prints what `finops doctor` finds."""

from datetime import date

from finops.common.errors import ConfigError, FinopsError
from finops.config.workspace import Workspace
from finops.doctor.examine import day_to_try, examine
from finops.render.text import console, say

_STYLES = {"ok": "green", "note": "cyan", "warn": "yellow", "fail": "bold red"}


def run_doctor(workspace: Workspace, day: date | None, *, draft_nodes: bool) -> None:
    day = day or day_to_try(workspace)
    draft = workspace.price_book.register_path.with_name("nodes.draft.csv")
    if draft_nodes and draft.exists():
        raise ConfigError(f"{draft} exists already. Move its rows into the register, and delete it.")
    say(f"The settings and the price book are valid. Trying {day}; nothing is stored.")
    examination = examine(workspace, day)
    for title, advices in examination.sections.items():
        if advices:
            say("", f"{title}", style="bold")
        for advice in advices:
            console().print(f"  {advice.level:<4}  ", style=_STYLES[advice.level], end="")
            say(advice.text, *(f"          {line}" for line in advice.mend.splitlines()))
    if draft_nodes and examination.drafted_nodes:
        draft.write_text(examination.drafted_nodes, "utf-8")
        say("", f"Wrote {draft}. Check each row, then move it into the register.")
    levels = [advice.level for advices in examination.sections.values() for advice in advices]
    if "fail" in levels:
        raise FinopsError(f"A run would fail. Mend what is marked `fail` above ({levels.count('fail')}).")
    advised = " Mend the warnings for right figures." if "warn" in levels else ""
    say("", f"`finops run --from {day} --to {day}` will work.{advised}")
