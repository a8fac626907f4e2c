"""Jobs and accounts from Slurm's accounting."""
