"""Measurements for the manual. `make bench` runs them."""
