"""Typed tables of figures, with their notes. Every surface reads these, and only formats them."""
