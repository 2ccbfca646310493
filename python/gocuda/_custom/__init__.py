"""Blocks that run a user's own code: C or CUDA that the engine compiles, or Python that gets the device's arrays."""
