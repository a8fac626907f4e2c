"""Copies the warehouse for BI tools, to Parquet files and to tables in PostgreSQL."""
