"""Whole programs of stock blocks, as users write them. None knows of the twins.

Each has a `main`, which builds a flowgraph of `scale` times the usual length, has `run` run it, and returns figures
that describe its result.
"""
