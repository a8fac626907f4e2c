"""Holds the stages from ingest to ledger. Each is handed what the one before it made, and calls no other."""
