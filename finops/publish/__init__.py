"""Publishes the ledgers as the warehouse, the exports and the metrics."""
