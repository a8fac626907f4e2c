"""The published stage: the warehouse, the exports and the metrics."""
