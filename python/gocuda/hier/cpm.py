"""Continuous phase modulators."""

import math
from typing import Any, ClassVar

import numpy as np
from gnuradio import analog, gr

from .._core.twin import wrong_type
from .._generated import char_to_float, frequency_modulator_fc, interp_fir_filter_fff
from ._base import HierTwin

MAX_TAPS = 1 << 20
PULSES = analog.cpm.LRC, analog.cpm.LSRC, analog.cpm.LREC, analog.cpm.TFM, analog.cpm.GAUSSIAN


class cpmmod_bc(HierTwin):
    """Modulates a carrier's phase continuously, with signed bytes such as ±1 and ±3.

    char_to_float → interp_fir_filter_fff → frequency_modulator_fc
    """

    stock: ClassVar[str] = "digital.cpmmod_bc"
    _passed_on: ClassVar = {"sensitivity": "h"}

    def __init__(
        self, type: Any, h: float, samples_per_sym: int, L: int, beta: float = 0.3, *, device: str | None = None
    ) -> None:
        super().__init__(gr.sizeof_char, gr.sizeof_gr_complex)
        self._type, self._beta = self._pulse(type), self._finite("beta", beta)
        self._samples, length = self._count("samples_per_sym", samples_per_sym), self._count("L", L)
        if self._samples * length > MAX_TAPS:
            raise self._refusal("samples_per_sym · L", f"at most {MAX_TAPS}", self._samples * length)
        taps = analog.cpm.phase_response(self._type, self._samples, length, self._beta)
        if not np.isfinite(taps).all():
            raise self._refusal("beta", "one that gives a finite pulse", beta)
        self._levels = char_to_float(device=device)
        self._shaper = interp_fir_filter_fff(self._samples, taps, device=device)
        self._modulator = frequency_modulator_fc(math.pi * self._finite("h", h), device=device)
        self._index = float(np.float32(h))
        self.connect(self, self._levels, self._shaper, self._modulator, self)

    @staticmethod
    def make_gmskmod_bc(
        samples_per_sym: int = 2, L: int = 4, beta: float = 0.3, *, device: str | None = None
    ) -> "gmskmod_bc":
        return gmskmod_bc(samples_per_sym, L, beta, device=device)

    def taps(self) -> list[float]:
        """Returns the frequency pulse."""
        return self._shaper.taps()

    def type(self) -> int:
        return int(self._type)

    def index(self) -> float:
        """Returns ``h``."""
        return self._index

    def samples_per_sym(self) -> int:
        return self._samples

    def beta(self) -> float:
        return self._beta

    def _pulse(self, kind: Any) -> Any:
        if not isinstance(kind, (analog.cpm.cpm_type, int)):
            raise wrong_type(self._name, "type", "a member of analog.cpm", kind)
        if int(kind) not in map(int, PULSES):
            raise self._refusal("type", "LRC, LSRC, LREC, TFM or GAUSSIAN", kind)
        return analog.cpm.cpm_type(int(kind))


class gmskmod_bc(cpmmod_bc):
    """Makes GMSK of signed bytes of ±1. It is a cpmmod_bc with a Gaussian pulse and an index of 0.5.

    char_to_float → interp_fir_filter_fff → frequency_modulator_fc
    """

    stock: ClassVar[str] = "digital.gmskmod_bc"

    def __init__(self, samples_per_sym: int = 2, L: int = 4, beta: float = 0.3, *, device: str | None = None) -> None:
        super().__init__(analog.cpm.GAUSSIAN, 0.5, samples_per_sym, L, beta, device=device)
