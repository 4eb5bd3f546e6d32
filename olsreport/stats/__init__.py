"""The least-squares core. It knows arrays and nothing else."""
