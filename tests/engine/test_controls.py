"""Live controls are live: they act on a sample boundary, lose nothing, compile nothing, and come out soon."""

import time

import numpy as np
import pmt
import pytest
from gnuradio import analog, blocks, gocuda, gr

from harness import Graph, assert_close, ideal, message, noise, same_as_stock, until

X = noise(30_000)
TAPS = noise(31, np.float32, seed=1) / 6
RATE = 48_000
STOCK_BUFFER = 8192  # complex items


def test_a_thousand_calls_of_set_k_compile_nothing():
    # The gains are new at each run, so that no cache can hold a kernel made for one of them.
    gains = np.random.default_rng().uniform(1, 2, 1000).astype(np.float32)
    graph, gain, step = Graph(), gocuda.multiply_const_cc(1), 3
    x = X[: step * (1 + len(gains))]
    feed = graph.feed(x, gate=step)
    out = graph.capture(feed, gain, gocuda.fir_filter_ccf(1, TAPS))
    graph.start()
    until(lambda: out.count == step)
    compiles = graph.counted("compiles")
    for k in gains:
        gain.set_k(k)
        feed.gate += step
        until(lambda: out.count == feed.gate)
    graph.finish()
    assert graph.counted("compiles") == compiles
    assert_close(out.samples, ideal.fir(x * np.repeat([1, *gains], step), TAPS))


@pytest.mark.usefixtures("each_layout")
def test_a_gain_changed_in_front_of_a_fused_fir_gives_the_samples_of_stock():
    def build(graph, ns):
        graph.capture(graph.feed(X, gate=0), ns.multiply_const_cc(1), ns.fir_filter_ccf(3, TAPS))

    def drive(graph):
        feed, gain, _, out = graph.start().blocks
        # Some changes fall between two outputs, and several within the taps' span.
        for feed.gate, k in (1000, 2j), (1001, -1), (1002, 3), (1013, 0.5), (20_000, 1j):
            until(lambda: out.count == feed.gate // 3 and gain.nitems_written(0) == feed.gate)
            gain.set_k(k)
        graph.finish()

    same_as_stock(build, drive=drive)


def test_setters_in_full_flow_lose_nothing_and_come_in_order():
    graph, offset = Graph(), gocuda.add_const_ii(0)
    ramp = np.arange(2_000_000, dtype=np.int32)
    feed = graph.feed(ramp, gate=0)
    out = graph.capture(feed, offset, gocuda.multiply_const_ii(-1), dtype=np.int32)
    graph.start()
    for k in range(1, 201):
        feed.gate += 9000
        until(lambda: out.count >= feed.gate - 30_000)
        offset.set_k(k)
    graph.finish()
    applied = -out.samples - ramp
    assert (np.diff(applied) >= 0).all()
    assert (applied[0] >= 0, applied[-1]) == (True, 200)


def test_a_change_between_two_runs_holds_from_the_first_item():
    graph, gain = Graph(), gocuda.multiply_const_cc(1)
    out = graph.capture(graph.feed(X), gocuda.conjugate_cc(), gain)
    graph.run()
    gain.set_k(2j)
    graph.run_again()
    assert_close(out.samples, np.concatenate([X.conj(), 2j * X.conj()]))


def test_one_sample_does_not_wait_for_a_batch():
    graph = Graph()
    feed = graph.feed(X, gate=0)
    out = graph.capture(feed, gocuda.multiply_const_cc(1), gocuda.fir_filter_ccf(1, TAPS))
    graph.start()
    delays = []
    for feed.gate in range(1, 22):
        sent = time.monotonic()
        until(lambda: out.count == feed.gate)
        delays.append(time.monotonic() - sent)
    # The scheduler wakes an idle block every 250 ms, which would hide a lost notification.
    assert np.median(delays) < 0.1


def test_a_new_frequency_passes_a_throttle_within_half_a_second():
    graph, source = Graph(), gocuda.sig_source_c(RATE, analog.GR_COS_WAVE, 1000, 1)
    out = graph.capture(source, gocuda.fir_filter_ccf(1, [0.25, 0.5, 0.25]), blocks.throttle(8, RATE))
    # The throttle would make up for the compiler's time in a burst, which is no slow sink. So compile first.
    graph.start()
    until(lambda: out.count)
    before = graph.stop().captures[0].count
    graph.start()
    until(lambda: out.count > before + RATE // 2)
    source.set_frequency(3000)
    heard = out.count
    until(lambda: out.count > heard + RATE // 2)
    graph.stop()
    hertz = np.angle(out.samples[1:] * out.samples[:-1].conj()) * RATE / (2 * np.pi)
    assert hertz[heard - STOCK_BUFFER] == pytest.approx(1000, abs=0.1)
    assert hertz[heard + RATE // 2 - 1] == pytest.approx(3000, abs=0.1)


@pytest.mark.parametrize(
    "change", [lambda source: source.set_frequency(3000), message("cmd", ("freq", 3000.0))], ids=["setter", "message"]
)
def test_a_source_behind_a_stalled_sink_retunes_without_a_jump(change):
    graph, source = Graph(), gocuda.sig_source_c(RATE, analog.GR_COS_WAVE, 1000, 1)
    out = graph.capture(source, gocuda.conjugate_cc(), blocks.head(8, 100_000), stalled=True)
    graph.start()
    until(lambda: source.nitems_written(0) > 0)
    change(source)
    out.stalled = False
    graph.wait()
    steps = out.samples[:-1] * out.samples[1:].conj()
    at = np.argmax(np.angle(steps) > 2 * np.pi * 2000 / RATE)
    assert at > 0
    assert_close(steps, np.exp(2j * np.pi * np.where(np.arange(len(steps)) < at, 1000, 3000) / RATE))


def test_each_change_for_the_same_item_is_tagged():
    graph, rotator = Graph(), gocuda.rotator_cc(0, True)
    out = graph.capture(graph.feed(X), rotator)
    for inc in 0.25, 0.5:
        message("cmd", {"inc": inc, "offset": pmt.from_uint64(1000)})(rotator)
    graph.run()
    assert sorted((tag.offset, float(tag.value)) for tag in out.tags) == [(1000, 0.25), (1000, 0.5)]
    assert_close(out.samples, X * np.exp(0.5j * np.maximum(np.arange(len(X)) - 1000, 0)))


def test_a_message_from_another_block_reaches_a_twin():
    graph, rotator = Graph(), gocuda.rotator_cc(0, True)
    sender = blocks.message_strobe(pmt.to_pmt({"inc": 0.5}), 5)
    graph.top.msg_connect(sender, "strobe", rotator, "cmd")
    feed = graph.feed(np.ones(100_000, np.complex64), gate=0)
    out = graph.capture(feed, rotator)
    graph.start()

    def tagged():
        feed.gate += 1
        return out.tags

    until(tagged)
    first = out.tags[0].offset
    until(lambda: tagged() and out.count > first + 10)
    graph.stop()
    assert_close(out.samples, np.exp(0.5j * np.maximum(np.arange(out.count) - first, 0)))


@pytest.mark.parametrize("sink", ["slow", "stalled"])
def test_seven_twins_run_no_further_ahead_than_stock_would(sink):
    graph, source = Graph(), gocuda.sig_source_c(RATE, analog.GR_COS_WAVE, 1000, 1)
    row = [source, *(gocuda.conjugate_cc() for _ in range(6)), blocks.throttle(8, RATE)]
    out = graph.capture(*row, stalled=sink == "stalled")
    graph.start()
    until(lambda: row[-1].nitems_written(0) > 0)
    leads = []
    for _ in range(40):
        time.sleep(0.01)
        leads.append(source.nitems_written(0) - out.count)
    assert 0 < max(leads) <= len(row) * STOCK_BUFFER + 0.02 * RATE


def test_a_throttle_does_not_make_up_for_a_slow_start():
    class SlowStarter(gr.sync_block):
        """Holds all blocks up, as a compiler does."""

        def start(self):
            time.sleep(1)
            self.ready = time.monotonic()
            return True

        def work(self, input_items, output_items):
            return len(input_items[0])

    graph, throttle, sink = Graph(), blocks.throttle(8, RATE), SlowStarter("slow", [np.complex64], None)
    graph.row(gocuda.sig_source_c(RATE, analog.GR_COS_WAVE, 1000, 1), blocks.copy(8), throttle, sink)
    graph.start()
    until(lambda: throttle.nitems_written(0) > RATE / 2)
    assert throttle.nitems_written(0) <= RATE * (time.monotonic() - sink.ready) + STOCK_BUFFER
