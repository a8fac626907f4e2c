"""Reads `sql/`, and runs it on DuckDB."""
