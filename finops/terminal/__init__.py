"""What each command prints. The figures come from the views and the pipeline."""
