"""Finds the data folders that ship with the package."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel holds them inside the package; a checkout, beside it.
_ROOT = _PACKAGE if (_PACKAGE / "sql").is_dir() else _PACKAGE.parent

SQL_DIR = _ROOT / "sql"
SAMPLE_PRICING_DIR = _ROOT / "pricing"
