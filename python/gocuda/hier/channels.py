"""The channel model."""

import math
from typing import ClassVar

from gnuradio import analog, gr

from .. import _generated as twins
from ._base import HierTwin, Taps


class channel_model(HierTwin):
    """Adds a clock offset, multipath, a frequency offset and Gaussian noise.

        mmse_resampler_cc → fir_filter_ccc → rotator_cc → + noise_source_c
    """

    stock: ClassVar[str] = "channels.channel_model"
    _passed_on: ClassVar = {"ampl": "noise_voltage", "resamp_ratio": "epsilon", "taps": "taps"}

    def __init__(
        self,
        noise_voltage: float = 0.0,
        frequency_offset: float = 0.0,
        epsilon: float = 1.0,
        taps: Taps = (1,),
        noise_seed: float = 0,
        block_tags: bool = False,
        *,
        device: str | None = None,
    ) -> None:
        super().__init__(gr.sizeof_gr_complex, gr.sizeof_gr_complex)
        seed = int(math.fmod(self._finite("noise_seed", noise_seed), 2**62))
        self._clock = twins.mmse_resampler_cc(0, 1, device=device)
        self._multipath = twins.fir_filter_ccc(1, self._padded(taps), device=device)
        self._rotator = twins.rotator_cc(device=device)
        self._noise = twins.noise_source_c(analog.GR_GAUSSIAN, 0, seed, device=device)
        self._adder = twins.add_cc(device=device)
        self.set_noise_voltage(noise_voltage)
        self.set_frequency_offset(frequency_offset)
        self.set_timing_offset(epsilon)
        if self._finite("block_tags", block_tags):
            self._adder.set_tag_propagation_policy(gr.TPP_DONT)
        self.connect(self, self._clock, self._multipath, self._rotator, self._adder, self)
        self.connect(self._noise, (self._adder, 1))

    def noise_voltage(self) -> float:
        """Returns the RMS of each of the noise's two parts, as stock does: ``noise_voltage`` / √2."""
        return self._noise.amplitude()

    def frequency_offset(self) -> float:
        return self._frequency_offset

    def timing_offset(self) -> float:
        """Returns ``epsilon``."""
        return self._clock.resamp_ratio()

    def taps(self) -> list[complex]:
        """Returns ``taps``, padded with zeros to at least two, as in stock."""
        return self._multipath.taps()

    def set_noise_voltage(self, noise_voltage: float) -> None:
        self._noise.set_amplitude(noise_voltage)

    def set_frequency_offset(self, frequency_offset: float) -> None:
        self._frequency_offset = self._finite("frequency_offset", frequency_offset)
        self._rotator.set_phase_inc(math.tau * math.remainder(frequency_offset, 1))

    def set_timing_offset(self, epsilon: float) -> None:
        """Sets ``epsilon``."""
        self._clock.set_resamp_ratio(epsilon)

    def set_taps(self, taps: Taps) -> None:
        self._multipath.set_taps(self._padded(taps))

    def _padded(self, taps: Taps) -> list[complex]:
        array = self._tap_array(taps)
        return [*array, *[0j] * (2 - len(array))]
