"""What stock's blocks have from their base classes, and what holds for the methods of all."""

from functools import partial

import numpy as np
import pytest
from gnuradio import digital, fec, filter, gocuda, gr
from gnuradio.gocuda import stock
from gnuradio.gocuda._swap import registry

from harness import Graph, assert_close, ideal, interface, noise, same_as_stock, through, until
from harness.harmless_calls import calling_meanwhile

X = noise(30_000)
TAPS = noise(31, np.float32, seed=1) / 6


def test_every_twin_has_all_that_its_stock_class_has():
    for pair in registry.pairs():
        if isinstance(pair.stock, type) and issubclass(pair.stock, gr.gr_python.basic_block | gr.hier_block2):
            forwarded = gr.gr_python.hier_block2_pb if issubclass(pair.twin, gr.hier_block2) else gr.gr_python.block
            assert set(interface.lacking(pair.twin, pair.stock)) <= set(dir(forwarded)), pair.name


@pytest.mark.parametrize("decimation", [1, 7])
@pytest.mark.parametrize("running", [False, True])
@pytest.mark.usefixtures("each_layout")
def test_a_filter_takes_a_new_decimation_as_stock_does(decimation, running):
    def build(graph, ns):
        graph.capture(graph.feed(X, gate=9000, tags=[]), ns.fir_filter_ccf(3, TAPS))

    def drive(graph):
        _, lowpass, out = graph.blocks
        if running:
            graph.start()
            until(lambda: out.count == 3000)
        lowpass.set_decimation(decimation)
        assert lowpass.decimation() == decimation
        (graph if running else graph.start()).finish()

    same_as_stock(build, drive=drive)


@pytest.mark.parametrize("length", [31, 2001])
@pytest.mark.usefixtures("each_layout")
@pytest.mark.slow
def test_siblings_change_their_decimations_within_an_output_and_lose_nothing(length):
    graph, taps = Graph(), noise(length, np.float32, seed=1) / np.float32(length**0.5)
    feed, filters = graph.feed(X, gate=1004), [gocuda.fft_filter_ccf(5, taps) for _ in range(3)]
    head = graph.row(feed, gocuda.multiply_const_cc(1))
    outs = [graph.capture(head, lowpass, gocuda.conjugate_cc()) for lowpass in filters]
    graph.start()
    for count, decimation, gate in (200, 2, 2001), (700, 10, len(X)):
        until(lambda count=count: all(out.count == count for out in outs) and head.nitems_written(0) == feed.gate)
        for lowpass in filters:
            lowpass.set_decimation(decimation)
        feed.gate = gate
    graph.finish()
    kept = np.r_[0:1000:5, 1000:2000:2, 2000 : len(X) : 10]
    for out in outs:
        assert_close(out.samples, ideal.fir(X, taps)[kept].conj())


def test_siblings_in_full_flow_take_each_decimation_between_two_outputs():
    graph, ramp = Graph(), np.arange(1_000_000, dtype=np.float32)
    head = graph.row(graph.feed(ramp, pieces=[4099]), gocuda.multiply_const_ff(1))
    filters = [gocuda.fir_filter_fff(2, [1]) for _ in range(4)]
    outs = [graph.capture(head, lowpass, dtype=np.float32) for lowpass in filters]
    with calling_meanwhile([partial(lowpass.set_decimation, by) for lowpass in filters for by in (2, 5)]):
        graph.run()
    for out in outs:
        assert out.samples[0] == 0
        assert set(np.diff(out.samples)) <= {2, 5}
        assert out.samples[-1] >= len(ramp) - 9


def test_an_equalizer_takes_a_new_decimation_until_its_first_output():
    algorithm = digital.adaptive_algorithm_cma(digital.constellation_qpsk().base(), 0.001, 1).base()
    graph, changed = Graph(), gocuda.linear_equalizer(5, 2, algorithm)
    feed = graph.feed(X[:3000], gate=1)
    out = graph.capture(feed, changed)
    graph.start()
    until(lambda: feed.nitems_written(0) == 1)
    changed.set_decimation(3)
    feed.gate = 300
    until(lambda: out.count == 100)
    with pytest.raises(ValueError, match="decimation must stay 3 while the stream runs, got 2"):
        changed.set_decimation(2)
    graph.finish()
    assert np.array_equal(out.samples, through(X[:3000], gocuda.linear_equalizer(5, 3, algorithm)))


@pytest.mark.parametrize(
    ("mode", "padded", "symbols"),
    [(fec.CC_TRUNCATED, False, 160), (fec.CC_TERMINATED, False, 172), (fec.CC_TERMINATED, True, 176)],
)
def test_a_tagged_decoder_tells_a_packets_length(mode, padded, symbols):
    decoder = gocuda.tagged_decoder(gocuda.cc_decoder.make(800, 7, 2, [109, 79], 0, -1, mode, padded), 1, 1, mtu=20)
    assert decoder.calculate_output_stream_length([symbols]) == 80
    with pytest.raises(RuntimeError, match="at most 20 bytes"):
        decoder.calculate_output_stream_length([400])


def test_a_rate_that_stock_cannot_change_is_refused():
    with pytest.raises(ValueError, match=r"^gocuda\.integrate_ff: decimation must stay 4, got 2"):
        gocuda.integrate_ff(4).set_decimation(2)
    with pytest.raises(ValueError, match=r"^gocuda\.vector_to_stream: interpolation must stay 4, got 2"):
        gocuda.vector_to_stream(8, 4).set_interpolation(2)


@pytest.mark.parametrize(
    "mistake",
    [
        lambda ns: ns.single_pole_iir_filter_ff(2),
        lambda ns: ns.costas_loop_cc(0.1, 4).set_loop_bandwidth(-1),
        lambda ns: ns.keep_m_in_n(4, 5, 3, 0),
        lambda ns: ns.keep_one_in_n(4, 0),
        lambda ns: ns.channel_model(epsilon=-1),
    ],
)
def test_a_refusal_is_of_the_kind_that_stock_raises(mistake):
    with pytest.raises((IndexError, RuntimeError, ValueError)) as stocks:
        mistake(stock.namespace)
    with pytest.raises(stocks.type, match=r"^gocuda\.") as ours:
        mistake(gocuda)
    assert isinstance(ours.value, ValueError)


@pytest.mark.parametrize(
    ("make", "setter"),
    [
        (lambda taps: gocuda.pfb_channelizer_ccf(4, taps, 1), "set_taps"),
        (lambda taps: gocuda.pfb_synthesizer_ccf(4, taps, True), "set_taps"),
        (lambda taps: gocuda.pfb_arb_resampler_ccc(0.7, 1j * taps, 4), "set_taps"),
        (lambda taps: gocuda.pfb.channelizer_ccf(4, taps), "set_taps"),
        (lambda taps: gocuda.pfb_clock_sync_ccf(4, 0.06, taps, 4), "update_taps"),
    ],
)
def test_a_bank_takes_its_taps_as_it_shows_them(make, setter):
    saved, other = make(TAPS).taps(), make(TAPS[:9])
    getattr(other, setter)(saved)
    assert other.taps() == saved


def test_a_clock_sync_is_restored_from_its_getters():
    taps = filter.firdes.root_raised_cosine(32, 128, 1, 0.35, 1408)
    saved, other = (gocuda.pfb_clock_sync_ccf(4, bandwidth, taps) for bandwidth in (0.06, 0.01))
    other.set_loop_bandwidth(saved.loop_bandwidth())
    other.set_damping_factor(saved.damping_factor())
    assert (other.damping_factor(), other.alpha(), other.beta()) == (64, saved.alpha(), saved.beta())


def test_the_gains_of_a_heavily_damped_symbol_sync_go_on_where_stocks_overflow():
    below, above = (gocuda.symbol_sync_ff(digital.TED_GARDNER, 4, 2, damping) for damping in (40, 50))
    assert (above.alpha(), 50 * above.beta()) == pytest.approx((below.alpha(), 40 * below.beta()), rel=5e-3)
