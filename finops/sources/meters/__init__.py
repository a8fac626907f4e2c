"""Reads how much of a service each team has, from files or from Prometheus."""
