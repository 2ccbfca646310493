"""The squelches."""

from .._core.twin import Twin


class Squelch(Twin):
    def squelch_range(self) -> list[float]:
        """Returns the lowest and highest threshold and a step, for a GUI's slider."""
        return [-50.0, 50.0, 1.0]


class ToneSquelch(Twin):
    def squelch_range(self) -> list[float]:
        """Returns the lowest and highest level and a step, for a GUI's slider."""
        return [0.0, 1.0, 0.01]
