"""The static channel models."""

import math
from typing import ClassVar

from gnuradio import analog, gr

from .. import _generated as twins
from ._base import HierTwin, Taps


class _Channel(HierTwin):
    """The clock offset, the multipath and the noise, which both models have."""

    _passed_on: ClassVar = {"ampl": "noise_voltage", "resamp_ratio": "epsilon", "taps": "taps"}

    def _make_parts(self, noise_voltage: float, epsilon: float, taps: Taps, seed: float, device: str | None) -> None:
        self._clock = twins.mmse_resampler_cc(0, epsilon, device=device)
        self._multipath = twins.fir_filter_ccc(1, self._padded(taps), device=device)
        seed = self._seed("noise_seed", seed)
        self._noise = twins.noise_source_c(analog.GR_GAUSSIAN, noise_voltage, seed, device=device)
        self._adder = twins.add_cc(device=device)
        self.connect(self._noise, (self._adder, 1))

    def noise_voltage(self) -> float:
        """Returns the RMS of each of the noise's two parts, as stock does: ``noise_voltage`` / √2."""
        return self._noise.amplitude()

    def timing_offset(self) -> float:
        """Returns ``epsilon``."""
        return self._clock.resamp_ratio()

    def taps(self) -> list[complex]:
        """Returns ``taps``, padded with zeros to at least two, as in stock."""
        return self._multipath.taps()

    def set_noise_voltage(self, noise_voltage: float) -> None:
        self._noise.set_amplitude(noise_voltage)

    def set_timing_offset(self, epsilon: float) -> None:
        """Sets ``epsilon``."""
        self._clock.set_resamp_ratio(epsilon)

    def set_taps(self, taps: Taps) -> None:
        self._multipath.set_taps(self._padded(taps))

    def _padded(self, taps: Taps) -> list[complex]:
        array = self._tap_array(taps)
        return [*array, *[0j] * (2 - len(array))]


class channel_model(_Channel):
    """Adds a clock offset, multipath, a frequency offset and Gaussian noise.

        mmse_resampler_cc → fir_filter_ccc → rotator_cc → + noise_source_c
    """

    stock: ClassVar[str] = "channels.channel_model"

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
        self._make_parts(noise_voltage, epsilon, taps, noise_seed, device)
        self._rotator = twins.rotator_cc(device=device)
        self.set_frequency_offset(frequency_offset)
        if self._finite("block_tags", block_tags):
            self._adder.set_tag_propagation_policy(gr.TPP_DONT)
        self.connect(self, self._clock, self._multipath, self._rotator, self._adder, self)

    def frequency_offset(self) -> float:
        return self._frequency_offset

    def set_frequency_offset(self, frequency_offset: float) -> None:
        self._frequency_offset = self._finite("frequency_offset", frequency_offset)
        self._rotator.set_phase_inc(math.tau * math.remainder(frequency_offset, 1))


class channel_model2(_Channel):
    """Is a channel_model whose frequency offset and clock offset are streams.

        mmse_resampler_cc → fir_filter_ccc → * vco_c → + noise_source_c

    Input 1 gives cycles a sample, for each output. Input 2 gives inputs for each output, at each item of input 0, and
    so overrides epsilon.
    """

    stock: ClassVar[str] = "channels.channel_model2"

    def __init__(
        self,
        noise_voltage: float = 0.0,
        epsilon: float = 1.0,
        taps: Taps = (1,),
        noise_seed: float = 0,
        block_tags: bool = False,
        *,
        device: str | None = None,
    ) -> None:
        super().__init__([gr.sizeof_gr_complex, gr.sizeof_float, gr.sizeof_float], gr.sizeof_gr_complex)
        self._make_parts(noise_voltage, epsilon, taps, noise_seed, device)
        self._carrier = twins.vco_c(1, math.tau, 1, device=device)
        self._mixer = twins.multiply_cc(device=device)
        if self._finite("block_tags", block_tags):
            self._multipath.set_tag_propagation_policy(gr.TPP_DONT)
        self.connect(self, self._clock, self._multipath, self._mixer, self._adder, self)
        self.connect((self, 1), self._carrier, (self._mixer, 1))
        self.connect((self, 2), (self._clock, 1))
