"""Moving averages, the DC blocker and the power probe."""

from .._core.twin import Twin


class MovingAverage(Twin):
    def set_length(self, length: int) -> None:
        self._set(length=length)

    def set_scale(self, scale: complex) -> None:
        self._set(scale=scale)


class DcBlocker(Twin):
    def group_delay(self) -> int:
        """Returns the filter's delay, in samples."""
        return (self._get("D", int) - 1) * (2 if self._get("long_form", bool) else 1)


class PowerProbe(Twin):
    def reset(self) -> None:
        """Clears the level."""
        self._set(reset=True)
