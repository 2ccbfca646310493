"""Reads gocuda.explain()."""

from gnuradio import gocuda


class Plan:
    """The islands of some twins, as lists of the lines that start with each word."""

    def __init__(self, *twins):
        self.text = gocuda.explain(*twins)
        lines = [line.strip() for line in self.text.splitlines()]
        self.islands, self.ups, self.stages, self.downs = (
            [line for line in lines if line.startswith(word)] for word in ("island", "up", "stage", "down")
        )

    def __repr__(self):
        return self.text
