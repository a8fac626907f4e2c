"""Reads what GPU exporters measured, and what pods held, from Prometheus and compatible servers."""
