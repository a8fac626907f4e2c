"""Statements, the overview and reports, all read from the published tables."""
