"""The persistence spectrum, whose histogram and peaks build up over time."""

from .._core.twin import Twin


class Pictures(Twin):
    def clear(self) -> None:
        """Forgets the histogram and the peaks, from the next picture on."""
        self._set(clear=True)
