"""The base of every hier twin."""

import inspect
import math
import numbers
from collections.abc import Callable
from functools import wraps
from typing import Any, ClassVar

from gnuradio import gr

from .._twin import RefusedValueError, refuse_enormous


def _in_own_name(method: Callable[..., Any]) -> Callable[..., Any]:
    """Makes a method refuse in its twin's name, where an inner twin, a filter design or arithmetic has refused."""
    names = list(inspect.signature(method).parameters)[1:]

    @wraps(method)
    def named(self: "HierTwin", /, *args: Any, **keywords: Any) -> Any:
        refuse_enormous(self._name, [*zip(names, args, strict=False), *keywords.items()])
        try:
            return method(self, *args, **keywords)
        except (ArithmeticError, IndexError, TypeError, ValueError) as error:
            own = f"gocuda.{self._name}: "
            if str(error).startswith(own):
                raise
            given = ", ".join([*(f"{it!r:.40}" for it in args), *(f"{k}={it!r:.40}" for k, it in keywords.items())])
            kind = TypeError if isinstance(error, TypeError) else RefusedValueError
            raise kind(f"{own}cannot take ({given}): {error}") from error

    return named


class HierTwin(gr.hier_block2):  # type: ignore[misc, unused-ignore]
    """A hier block with one input, which checks its arguments in the words that the engine uses."""

    stock: ClassVar[str]

    def __init_subclass__(cls) -> None:
        if not cls.__module__.startswith(f"{__package__}."):  # a user's own
            return
        for name, method in list(vars(cls).items()):
            if name == "__init__" or name.startswith("set_"):
                setattr(cls, name, _in_own_name(method))

    def __init__(self, input_size: int, output_size: int, outputs: int = 1) -> None:
        super().__init__(self._name, gr.io_signature(1, 1, input_size), gr.io_signature(outputs, outputs, output_size))

    @property
    def _name(self) -> str:
        return self.stock.partition(".")[2]

    def _positive(self, name: str, value: float) -> float:
        if self._finite(name, value) <= 0:
            raise self._refusal(name, "above 0", value)
        return float(value)

    def _count(self, name: str, value: float) -> int:
        if not self._finite(name, value).is_integer():
            raise self._refusal(name, "a whole number", value)
        if value < 1:
            raise self._refusal(name, "at least 1", value)
        return int(value)

    def _finite(self, name: str, value: object) -> float:
        if not isinstance(value, numbers.Real):
            raise TypeError(f"gocuda.{self._name}: {name} must be a real number, got {value!r:.80}")
        if not math.isfinite(value):
            raise self._refusal(name, "finite", value)
        return float(value)

    def _refusal(self, name: str, wanted: str, value: object) -> ValueError:
        return RefusedValueError(f"gocuda.{self._name}: {name} must be {wanted}, got {value}")
