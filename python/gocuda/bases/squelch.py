"""What the squelches have beside their parameters."""

from .._twin import Twin


class Squelch(Twin):
    """Suggests a range for a slider."""

    def squelch_range(self) -> list[float]:
        """Returns the lowest and highest threshold, and a step."""
        return [-50.0, 50.0, 1.0]
