"""The tables that users define in the workspace's `sql/`."""
