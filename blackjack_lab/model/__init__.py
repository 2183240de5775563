"""A finite MDP as arrays, and the sampler that plays it."""
