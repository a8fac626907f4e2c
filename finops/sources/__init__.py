"""Each outside system has one reader here, which keeps only an allow-list of fields."""
