"""The demo writes a synthetic estate in the formats of the real sources."""
