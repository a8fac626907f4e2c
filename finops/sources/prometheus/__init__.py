"""Prometheus and its relatives: what GPU exporters measured, and what pods held."""
