"""The settings and the price book, as the tables of each stage's `inputs.sql`."""
