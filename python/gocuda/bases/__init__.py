"""Hand-written bases of the generated twins: what turns Python objects into numbers, and methods beyond parameters."""
