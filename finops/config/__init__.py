"""What people write: finops.yaml, the price book and the node register."""
