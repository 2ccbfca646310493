"""The methods of stock's control_loop that step it by hand."""

from .._twin import Twin


class ControlLoop(Twin):
    """Its setters always keep the phase and the frequency within their limits."""

    def update_gains(self) -> None:
        """Sets alpha and beta from the bandwidth and the damping factor."""
        self._set(loop_bw=self._get("loop_bw", float))

    def advance_loop(self, error: float) -> None:
        """Takes one step on an error."""
        alpha, beta, phase, freq = (self._get(name, float) for name in ("alpha", "beta", "phase", "freq"))
        self._set(freq=freq + beta * error, phase=phase + freq + (alpha + beta) * error)

    def phase_wrap(self) -> None:
        """Brings the phase within ±2π."""
        self._set(phase=self._get("phase", float))

    def frequency_limit(self) -> None:
        """Brings the frequency within its limits."""
        self._set(freq=self._get("freq", float))
