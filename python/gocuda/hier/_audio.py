"""What the hier twins that carry audio share."""

import math
from collections.abc import Sequence

from ._base import HierTwin
from ._remez import design

PASSBAND_RIPPLE_DB = 0.1
# Sharper filters have over 4000 taps, for which optfir takes long and does not converge.
MAX_RATE_PER_TRANSITION = 2000


class AudioTwin(HierTwin):
    """Checks rates and deviations, and designs the audio filter."""

    def _rates(self, audio_rate: float, quad_rate: float) -> tuple[int, int]:
        """Returns quad_rate and its ratio to audio_rate. As in stock, both rates lose their fractions first."""
        audio = self._count("audio_rate", int(self._finite("audio_rate", audio_rate)))
        quad = self._count("quad_rate", int(self._finite("quad_rate", quad_rate)))
        if quad % audio:
            raise self._refusal("quad_rate", f"a multiple of {audio}", quad_rate)
        return quad, quad // audio

    def _discriminator_gain(self, rate: float, name: str, deviation: float) -> float:
        if self._finite(name, deviation) == 0:
            raise self._refusal(name, "other than 0", deviation)
        return rate / (2 * math.pi * deviation)

    def _equiripple(
        self, gain: float, name: str, rate: float, band: tuple[float, float], stop_db: float
    ) -> Sequence[float]:
        """Returns a low-pass filter whose transition is `band`. An error calls the rate `name`."""
        lowest, highest = 2 * band[1], MAX_RATE_PER_TRANSITION * (band[1] - band[0])
        if not lowest < rate <= highest:
            raise self._refusal(name, f"above {lowest:g} and at most {highest:g}", rate)
        taps = design("optfir.low_pass", *map(float, (gain, rate, *band, PASSBAND_RIPPLE_DB, stop_db)))
        if not taps:
            wanted = f"a rate at which optfir can design a filter of gain {gain:g} from {band[0]:g} to {band[1]:g} Hz"
            raise self._refusal(name, wanted, rate)
        return taps
