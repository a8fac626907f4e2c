"""Loads the templates of pages, charts, mails and the manual."""

from pathlib import Path
from typing import Any

import jinja2

from finops.common.days import month_name
from finops.common.figures import figure, signed
from finops.common.safe_text import name_text


def templates_beside(*modules: str, **options: Any) -> jinja2.Environment:
    """Takes the files of modules that have a folder `templates` beside them. Values are escaped only in HTML."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([Path(module).with_name("templates") for module in modules]),
        autoescape=jinja2.select_autoescape(),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        # Folding constants takes a fifth of the time to compile, and these templates have almost none.
        optimized=False,
        **options,
    )
    environment.filters |= {"text": name_text, "figure": figure, "signed": signed, "month": month_name}
    return environment
