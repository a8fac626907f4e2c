"""Fills the reference pages of the manual from the declarations."""

import re
from collections.abc import Iterator
from typing import Any

import typer

from finops import schema
from finops.cli.main import app
from finops.engine import catalog
from finops.render.templating import templates_beside
from finops.schema.vocabulary import Vocabulary
from finops.stages.lineage import asset_parents


def _cell(text: str) -> str:
    return text.replace("<", "&lt;").replace("__", r"\_\_") if "`" not in text else text


def _commands(name: str, command: Any) -> Iterator[tuple[str, str, dict[str, str]]]:
    """Yields a command and those below it, with their help and flags. Typer does not export their class."""
    context = command.context_class(command)
    flags = (flag.get_help_record(context) for flag in command.params if flag.name != "workspace")
    yield name, command.help, {re.sub(r" <[^|>]*>", "", usage): meaning for usage, meaning in flags}
    for word, below in getattr(command, "commands", {}).items():
        yield from _commands(f"{name} {word}", below)


def pages() -> dict[str, str]:
    templates = templates_beside(__file__)
    templates.filters["cell"] = _cell
    templates.globals.update(schema=schema, catalog=catalog, say=Vocabulary(), assets=asset_parents())
    templates.globals["commands"] = _commands("finops", typer.main.get_command(app))
    return {name.removesuffix(".jinja"): templates.get_template(name).render() for name in templates.list_templates()}
