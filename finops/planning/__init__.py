"""Buy or rent, and how much to buy. Yearly costs come from the ledger's own pricing SQL."""
