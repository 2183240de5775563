"""Exact answers, from a model: `solve` and `evaluate`."""
