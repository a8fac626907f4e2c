"""Carries out `finops now`."""

import logging

from finops.config.workspace import Workspace
from finops.doctor.advice import Words
from finops.pipeline.now import look_now
from finops.render.rows import json_text
from finops.render.text import print_table, say
from finops.views.now import hour_title, now_notes, now_tables

_log = logging.getLogger(__name__)


def show_now(workspace: Workspace, *, as_json: bool) -> None:
    present, failure = look_now(workspace)
    if as_json:
        print(json_text(present))
    else:
        say(hour_title(present), style="bold")
        say(*now_notes(present))
        for table in now_tables(present, Words(workspace.settings, present.start.date()).of()):
            if table.rows:
                print_table(table)
            else:
                say("", f"{table.title}: none seen.")
    try:
        present.save(workspace.data_dir)
    except OSError as fault:
        _log.warning("The portal will not show this, as %s cannot be written (%s).", workspace.data_dir, fault.strerror)
    if failure:
        raise failure
