"""Runs the cost model in `sql/`: prices a day, allocates it and settles the month."""
