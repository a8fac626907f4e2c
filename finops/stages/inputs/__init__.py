"""The settings and the price book, as the tables of `sql/inputs.sql`."""
