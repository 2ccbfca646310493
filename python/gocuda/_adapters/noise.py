"""Single samples from the pool of a fast noise source."""

import random
from functools import cached_property
from typing import Any

from .._core.twin import Twin


class FastNoise(Twin):
    """Adds ``sample`` and ``sample_unbiased``, which have a generator of their own."""

    _pool: list[Any] | None = None

    @cached_property
    def _random(self) -> random.Random:
        return random.Random(self._get("seed", int))

    def _set(self, **arguments: Any) -> None:
        super()._set(**arguments)
        self._pool = None

    def sample(self) -> Any:
        """Returns a random member of the pool."""
        self._pool = pool = self._pool or self.samples()
        return self._random.choice(pool)

    def sample_unbiased(self) -> Any:
        """Returns a random member of the pool with a random sign on each part, so that the mean is zero."""
        drawn, real, imag = self.sample(), *self._random.choices((-1, 1), k=2)
        return complex(real * drawn.real, imag * drawn.imag) if isinstance(drawn, complex) else real * drawn
