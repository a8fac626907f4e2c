"""Tells one version of the code from another, so that an upgrade or an edit builds every result again."""

import hashlib
from pathlib import Path

import duckdb

import finops
from finops.common.bundled import SQL_DIR
from finops.store.digests import files_below


def _digest() -> str:
    digest = hashlib.sha256(duckdb.__version__.encode())
    for folder in (Path(finops.__file__).parent, SQL_DIR):
        for name, path in files_below(folder).items():
            # A wheel has sql/ and pricing/ inside the package, and must give the same digest as its checkout.
            if "__pycache__" not in name and not name.startswith(("sql/", "pricing/")):
                digest.update(b"%s\0%s\0" % (name.encode(), path.read_bytes()))
    return digest.hexdigest()


# The files are read at import, so that a process which outlives an upgrade does not claim to run the new code.
_DIGEST = _digest()


def code_digest() -> str:
    """Returns a hash of the whole package, its SQL and DuckDB's version."""
    return _DIGEST
