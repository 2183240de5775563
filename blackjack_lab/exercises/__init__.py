"""The engine that checks exercises. The exercises themselves are in notebooks/exercises/."""
