"""A synthetic estate, written in the formats of the real sources."""
