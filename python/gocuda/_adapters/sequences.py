"""The source of pseudo-random sequences."""

from .._core.twin import Twin


class GaloisSource(Twin):
    def period(self) -> int:
        """Returns 2^degree - 1."""
        return (1 << self._get("degree", int)) - 1
