"""Streams that run long: counts pass 32 bits, and what is dropped is not kept."""

import numpy as np
import pytest
from gnuradio import analog, gocuda

from harness import Graph, Tag, assert_close, python

PAST = 2**32 + 12_345
CYCLE = np.arange(251, dtype=np.uint8)


@pytest.mark.slow
def test_samples_and_tags_are_right_after_2_to_the_32_items():
    graph, probe = Graph(seconds=300), gocuda.probe_signal_b()
    out = graph.capture(
        gocuda.vector_source_b(CYCLE, True),
        gocuda.delay(1, 1000),
        gocuda.stream_to_tagged_stream(1, 1, 2**31 + 6200, "length"),
        gocuda.keep_m_in_n(1, 7, 7, 0),
        gocuda.skiphead(1, PAST),
        gocuda.head(1, 5000),
        dtype=np.uint8,
    )
    graph.row(graph.blocks[-2], probe)
    graph.run()
    assert_close(out.samples, CYCLE[(PAST - 1000 + np.arange(5000)) % 251])
    assert out.tags == [Tag(55, "length", 2**31 + 6200)]
    assert probe.level() == out.samples[-1]
    assert graph.counted("bytes_down") == 5000


@pytest.mark.slow
def test_an_oscillator_and_a_filter_are_right_after_2_to_the_32_items():
    graph = Graph()
    out = graph.capture(
        gocuda.sig_source_b(64, analog.GR_SQR_WAVE, 4, 72),
        gocuda.skiphead(1, PAST),
        gocuda.uchar_to_float(),
        gocuda.fir_filter_fff(1, [0, 0, 1]),
        gocuda.head(4, 5000),
        dtype=np.float32,
    )
    graph.run()
    assert_close(out.samples[2:], 72.0 * ((PAST + np.arange(4998)) % 16 >= 8))


PAUSE = """
import resource, time
import numpy as np

top, source, sink = gr.top_block(), blocks.vector_source_f(np.arange(1021), True), blocks.vector_sink_f()
switch, end = gocuda.{switch}, gocuda.head(4, 3_000_000)
lag = gocuda.fir_filter_fff(1, [0] * 40 + [1])
top.connect(source, gocuda.add_const_ff(1), switch, lag, end, blocks.throttle(4, 5e6), sink)
top.start()

def wait_for(count, reached):
    while count(0) < reached:
        time.sleep(0.001)

wait_for(end.nitems_written, 1000)
switch.set_enabled(False)
before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
wait_for(switch.nitems_read, 2**27)
grown = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before
given = switch.nitems_written(0)
switch.set_enabled(True)
top.wait()
y = np.array(sink.data())[40:]
assert len(y) == 3_000_000 - 40 > given, (len(y), given)
assert np.array_equal(np.rint(y[:given]), np.arange(given) % 1021 + 1)
assert np.array_equal(np.rint(y[given:]), (round(y[given]) - 1 + np.arange(len(y) - given)) % 1021 + 1)
assert gocuda.errors() == []
print(grown)
"""


@pytest.mark.parametrize("switch", ["copy(4)", "selector(4, 0, 0)"])
def test_a_filter_keeps_its_history_through_a_pause_but_not_what_was_dropped(switch):
    grown = int(python(PAUSE.format(switch=switch)).split()[-1])
    assert grown < 256 << 10, f"{grown} KiB more are in use, after 512 MiB were dropped"
