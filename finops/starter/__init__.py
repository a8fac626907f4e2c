"""What `finops init` writes."""
