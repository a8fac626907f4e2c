"""This module drafts finops.yaml and the price book for a cluster that was surveyed, from the templates beside it."""

import glob
import textwrap
from pathlib import Path
from typing import Any

import jinja2
import yaml

from finops.common.errors import listing
from finops.common.figures import figure, printable
from finops.config.blanks import BLANK, wanted
from finops.config.register import register_text
from finops.config.workspace import SETTINGS_FILE
from finops.starter.node_classes import DraftClass
from finops.starter.survey import Survey
from finops.starter.workspace import HARDWARE_FILE, REGISTER_FILE

_SITE = "main"


def drafted_files(survey: Survey, classes: list[DraftClass]) -> dict[str, str]:
    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    templates = jinja2.Environment(loader=loader, trim_blocks=True, lstrip_blocks=True, keep_trailing_newline=True)
    templates.filters.update(inline=_inline, comment=_comment, glob_escape=glob.escape)
    templates.filters.update(listing=listing, figure=figure, printable=printable)
    templates.globals.update(survey=survey, classes=classes, wanted=wanted, BLANK=BLANK, SITE=_SITE)
    rows = [(node.cluster, node.name, one.name, _SITE, node.since, node.until) for one in classes for node in one.nodes]
    return {
        SETTINGS_FILE: templates.get_template("finops.yaml.jinja").render(),
        HARDWARE_FILE: templates.get_template("hardware.yaml.jinja").render(),
        REGISTER_FILE: register_text(sorted(rows)),
    }


def _inline(value: Any) -> str:
    """The value is dumped as one line of YAML, so that a name from the cluster cannot add settings of its own."""
    plain = printable(value) if isinstance(value, str) else value
    return yaml.safe_dump([plain], default_flow_style=True, sort_keys=False, width=10**9).strip()[1:-1]


def _comment(text: str) -> str:
    return textwrap.fill(printable(text), 120, initial_indent="  # ", subsequent_indent="  # ", break_on_hyphens=False)
