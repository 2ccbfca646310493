"""The channel model whose offsets wander and whose paths fade."""

from collections.abc import Sequence
from typing import ClassVar

from gnuradio import analog, gr

from .. import _generated as twins
from ._base import HierTwin


class dynamic_channel_model(HierTwin):
    """Adds a sample rate offset and a carrier offset that wander, selective fading, and Gaussian noise.

    sro_model → cfo_model → selective_fading_model → + noise_source_c
    """

    stock: ClassVar[str] = "channels.dynamic_channel_model"
    _passed_on: ClassVar = {
        "sample_rate_hz": "samp_rate",
        "fDTs": "doppler_freq / samp_rate",
        "LOS": "LOS_model",
        "ntaps": "ntaps_mpath",
        "ampl": "noise_amp",
        **{name: name for name in ("N", "K", "delays", "mags")},
    }

    def __init__(
        self,
        samp_rate: float,
        sro_std_dev: float,
        sro_max_dev: float,
        cfo_std_dev: float,
        cfo_max_dev: float,
        N: int,
        doppler_freq: float,
        LOS_model: bool,
        K: float,
        delays: Sequence[float],
        mags: Sequence[float],
        ntaps_mpath: int,
        noise_amp: float,
        noise_seed: float,
        *,
        device: str | None = None,
    ) -> None:
        super().__init__(gr.sizeof_gr_complex, gr.sizeof_gr_complex)
        seed, self._doppler = self._seed("noise_seed", noise_seed), self._finite("doppler_freq", doppler_freq)
        self._clock = twins.sro_model(samp_rate, 0, 0, seed, device=device)
        self._carrier = twins.cfo_model(samp_rate, 0, 0, seed, device=device)
        self._fading = twins.selective_fading_model(
            N, self._doppler / self.samp_rate(), LOS_model, K, seed % 2**31, delays, mags, ntaps_mpath, device=device
        )
        self._noise = twins.noise_source_c(analog.GR_GAUSSIAN, noise_amp, seed, device=device)
        self._adder = twins.add_cc(device=device)
        self.set_sro_dev_std(sro_std_dev)
        self.set_sro_dev_max(sro_max_dev)
        self.set_cfo_dev_std(cfo_std_dev)
        self.set_cfo_dev_max(cfo_max_dev)
        self.connect(self, self._clock, self._carrier, self._fading, self._adder, self)
        self.connect(self._noise, (self._adder, 1))

    def samp_rate(self) -> float:
        return self._clock.samp_rate()

    def sro_dev_std(self) -> float:
        return self._clock.std_dev()

    def sro_dev_max(self) -> float:
        return self._clock.max_dev()

    def cfo_dev_std(self) -> float:
        return self._carrier.std_dev()

    def cfo_dev_max(self) -> float:
        return self._carrier.max_dev()

    def noise_amp(self) -> float:
        """Returns the RMS of each of the noise's two parts, as stock does: ``noise_amp`` / √2."""
        return self._noise.amplitude()

    def doppler_freq(self) -> float:
        return self._doppler

    def K(self) -> float:
        return self._fading.K()

    def set_samp_rate(self, samp_rate: float) -> None:
        """Sets ``samp_rate``. The Doppler shift stays as it is, in hertz."""
        self._fading.set_fDTs(self._doppler / self._positive("samp_rate", samp_rate))
        self._clock.set_samp_rate(samp_rate)
        self._carrier.set_samp_rate(samp_rate)

    def set_sro_dev_std(self, sro_std_dev: float) -> None:
        self._clock.set_std_dev(self._deviation("sro_std_dev", sro_std_dev))

    def set_sro_dev_max(self, sro_max_dev: float) -> None:
        self._clock.set_max_dev(self._deviation("sro_max_dev", sro_max_dev))

    def set_cfo_dev_std(self, cfo_std_dev: float) -> None:
        self._carrier.set_std_dev(self._deviation("cfo_std_dev", cfo_std_dev))

    def set_cfo_dev_max(self, cfo_max_dev: float) -> None:
        self._carrier.set_max_dev(self._deviation("cfo_max_dev", cfo_max_dev))

    def set_noise_amp(self, noise_amp: float) -> None:
        self._noise.set_amplitude(noise_amp)

    def set_doppler_freq(self, doppler_freq: float) -> None:
        self._fading.set_fDTs(self._finite("doppler_freq", doppler_freq) / self.samp_rate())
        self._doppler = float(doppler_freq)

    def set_K(self, K: float) -> None:
        self._fading.set_K(K)

    def _deviation(self, name: str, value: float) -> float:
        if self._finite(name, value) < 0:
            raise self._refusal(name, "at least 0", value)
        return value
