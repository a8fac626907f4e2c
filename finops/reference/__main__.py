"""Writes the reference pages: `python -m finops.reference docs`."""

import sys
from pathlib import Path

from finops.reference import pages

for name, text in pages().items():
    Path(sys.argv[1], "reference", name).write_text(text, "utf-8")
