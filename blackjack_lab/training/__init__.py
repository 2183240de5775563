"""Running learners: `train` and `sweep`."""
