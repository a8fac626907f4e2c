"""One reader per outside system. Each keeps only an allow-list of fields."""
