"""Writes the warehouse and the FOCUS exports."""
