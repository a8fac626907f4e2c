"""Runs an analyst's own SQL on the warehouse, with their files beside it."""
