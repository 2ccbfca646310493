"""The probes of the smoothed power."""

import numpy as np
import pytest
from gnuradio import analog, gocuda

from harness import Graph, call, noise, twin, until

test_probe_with_an_output = twin("probe_avg_mag_sqrd_cf", threshold_db=-3.0, alpha=0.01).follows_stock(
    changes=[call("set_alpha", 0.3), call("set_threshold", 20.0), call("reset")], refuses={"alpha": 1.5}
)
test_probes = twin("probe_avg_mag_sqrd_?", threshold_db=-3.0, alpha=0.01).has_stocks_interface(
    outputs=0, refuses={"alpha": -0.1}
)


@pytest.mark.parametrize(("letter", "dtype"), [("c", np.complex64), ("f", np.float32)])
@pytest.mark.parametrize(("decibels", "unmuted"), [(-10, True), (10, False)])
@pytest.mark.usefixtures("each_layout")
def test_readings_are_stocks_while_running_and_after_each_run(letter, dtype, decibels, unmuted):
    def readings(namespace):
        graph, probe = Graph(), getattr(namespace, f"probe_avg_mag_sqrd_{letter}")(decibels, 1e-4)
        graph.row(graph.feed(noise(30_000, dtype), gate=9000), probe)
        graph.start()
        until(lambda: probe.nitems_read(0) == 9000)
        found = [probe.level()]
        probe.reset()
        graph.finish()
        found.append(probe.level())
        graph.run_again()
        assert probe.unmuted() is unmuted
        return [*found, probe.level()]

    assert readings(gocuda) == pytest.approx(readings(analog), rel=1e-6)


def test_readings_follow_a_setter_at_once():
    graph, probe = Graph(), gocuda.probe_avg_mag_sqrd_f(0, 1)
    graph.row(graph.feed(np.float32([1, 3])), probe)
    graph.run()
    assert (probe.level(), probe.unmuted()) == (9, True)
    probe.set_threshold(10)
    assert not probe.unmuted()
    probe.reset()
    assert probe.level() == 0
