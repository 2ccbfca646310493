"""The methods that stock's blocks inherit from sync_decimator and sync_interpolator."""

import numbers

from .._core.twin import RefusedValueError, Twin


class Decimator(Twin):
    """Consumes a whole number of items for each output."""

    def decimation(self) -> int:
        """Returns the inputs for each output."""
        inputs, outputs = self._ratio()
        return inputs // outputs

    def set_decimation(self, decimation: int) -> None:
        """Accepts only the present decimation. With another, stock's block gives wrong samples."""
        _refuse_change(self, "decimation", decimation, self.decimation())


class Interpolator(Twin):
    """Produces a whole number of items for each input."""

    def interpolation(self) -> int:
        """Returns the outputs for each input."""
        inputs, outputs = self._ratio()
        return outputs // inputs

    def set_interpolation(self, interpolation: int) -> None:
        """Accepts only the present interpolation. With another, stock's block gives wrong samples."""
        _refuse_change(self, "interpolation", interpolation, self.interpolation())


def _refuse_change(twin: Twin, name: str, given: object, present: int) -> None:
    if not isinstance(given, numbers.Real):
        raise twin._wrong_type(name, "a whole number", given)
    if given != present:
        raise RefusedValueError(f"gocuda.{twin._name}: {name} must stay {present}, got {given!r:.80}")
