"""Open and closed months: closing, revising, verifying and tying out."""
