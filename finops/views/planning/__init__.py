"""What the planner reads from the published tables."""
