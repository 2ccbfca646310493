"""The methods of averages that no parameter describes."""

from .._twin import Twin


class MovingAverage(Twin):
    """Sets the length and the scale one at a time."""

    def set_length(self, length: int) -> None:
        """Sets ``length``."""
        self._set(length=length)

    def set_scale(self, scale: complex) -> None:
        """Sets ``scale``."""
        self._set(scale=scale)


class DcBlocker(Twin):
    """Tells the delay."""

    def group_delay(self) -> int:
        """Returns the filter's delay, in samples."""
        return (self._get("D", int) - 1) * (2 if self._get("long_form", bool) else 1)
