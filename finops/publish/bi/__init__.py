"""Copies of the warehouse for BI tools: Parquet files, and tables in PostgreSQL."""
