"""The bank with a filter for each element of a vector, and the channelizer that is made of one."""

import numpy as np
import pytest
from gnuradio import filter, gocuda

from harness import Graph, Tag, assert_close, call, ideal, noise, same_as_stock, summing, through, twin, until
from harness import interface as reading


def bank(filters, length, seed=1):
    return (noise((filters, length), np.float32, seed) / length**0.5).tolist()


test_filterbank = twin("filterbank_vcvcf", taps=[*bank(4, 9), [0] * 9]).follows_stock(
    types="ccf", changes=[call("set_taps", bank(5, 9, seed=2))], refuses={"taps": [[1, 2], [3]]}
)


def filtered(x, taps):
    return np.stack([ideal.direct(column, h) for column, h in zip(x.T, taps, strict=True)], axis=1)


@pytest.mark.parametrize(("filters", "length"), [(1, 1), (1, 300), (2, 33), (32, 4), (33, 2), (1000, 5)])
@pytest.mark.usefixtures("each_layout")
def test_a_bank_of_any_size_filters_each_column(filters, length):
    x, taps = noise((max(20_000 // filters, 40), filters)), bank(filters, length)
    assert_close(through(x, gocuda.filterbank_vcvcf(taps)).reshape(x.shape), filtered(x, taps), summing(length))


@pytest.mark.usefixtures("each_layout")
def test_a_filter_of_zeros_hides_a_nan():
    x = np.full((100, 2), np.nan, np.complex64)
    assert_close(through(x, gocuda.filterbank_vcvcf([[0, 0], [0, 1]])).reshape(x.shape), [[0, np.nan]] * 100)


@pytest.mark.parametrize(("filters", "known"), [(3, 150), (1024, 16)])
@pytest.mark.usefixtures("each_layout")
def test_longer_taps_start_on_the_last_16384_samples(filters, known):
    x, short, long = noise((300, filters)), bank(filters, 2), bank(filters, 40)
    graph, block = Graph(), gocuda.filterbank_vcvcf(short)
    out = graph.capture(graph.feed(x, gate=150), block)
    graph.start()
    until(lambda: out.count == 150)
    block.set_taps(long)
    graph.finish()
    expected = np.r_[filtered(x[:150], short), filtered(x[150 - known :], long)[known:]]
    assert_close(out.samples.reshape(x.shape), expected)


def test_a_bank_keeps_its_size_and_prints_its_taps(capsys):
    block = gocuda.filterbank_vcvcf([[1], [-0.5]])
    for wrong in [[1]], [], [[], []], np.ones((2, 65_537)):
        with pytest.raises(ValueError, match=r"^gocuda\.filterbank_vcvcf: taps must .* got "):
            block.set_taps(wrong)
    for wrong in [1, 2], [[1j], [1]], None:
        with pytest.raises(TypeError, match="taps must be a list of lists of real numbers"):
            block.set_taps(wrong)
    block.print_taps()
    assert capsys.readouterr().out == "filter[0]: [ 1.0000e+00]\nfilter[1]: [ -5.0000e-01]\n"


def split(graph, block, **options):
    graph.row(graph.feed(noise(6001), tags=[Tag(0, "a", 1), Tag(1003, "b", 2)], **options), block)
    return [graph.capture((block, port)) for port in range(block.output_signature().max_streams())]


PROTOTYPE = bank(1, 43)[0]


@pytest.mark.parametrize(
    "arguments",
    [
        {"n_chans": 5, "taps": PROTOTYPE},
        {"n_chans": 1, "taps": PROTOTYPE},
        {"n_chans": 32, "taps": PROTOTYPE, "outchans": [7, 0, 7, 31]},
        {"n_chans": 4, "atten": 60, "bw": 0.4, "tb": 0.3, "ripple": 0.2},
    ],
)
@pytest.mark.usefixtures("each_layout")
def test_the_hier_channelizer_is_stocks(arguments):
    same_as_stock(lambda graph, ns: split(graph, ns.pfb.channelizer_hier_ccf(**arguments)))


def test_several_banks_give_stocks_samples_and_each_tag_once():
    graphs = Graph(), Graph()
    for graph, pfb in zip(graphs, (gocuda.pfb, filter.pfb), strict=True):
        split(graph, pfb.channelizer_hier_ccf(5, 3, PROTOTYPE))
    for ours, stocks in zip(*(graph.run().captures for graph in graphs), strict=True):
        assert_close(ours.samples, stocks.samples)
        assert sorted(3 * ours.tags) == sorted(stocks.tags)


def test_the_hier_channelizer_takes_new_taps():
    def build(graph, ns):
        block = ns.pfb.channelizer_hier_ccf(5, taps=[1] if ns is gocuda else PROTOTYPE)
        if ns is gocuda:
            block.set_taps(PROTOTYPE)
        split(graph, block)

    same_as_stock(build)


def test_the_hier_channelizer_has_stocks_interface():
    ours, stocks = gocuda.pfb.channelizer_hier_ccf, filter.pfb.channelizer_hier_ccf
    assert reading.parameters(ours) == reading.parameters(stocks)
    assert reading.ports(ours(4, 2, [1], [3, 1])) == reading.ports(stocks(4, 2, [1], [3, 1]))
    assert_close(ours.create_taps(4, atten=50), stocks.create_taps(4, atten=50))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(("n_chans", size) for size in (0, 2.5, 10**9)),
        *(("outchans", channels) for channels in ([], [4], [-1], [0.5])),
        ("n_filterbanks", 0),
        ("taps", []),
        ("tb", 0),
    ],
)
def test_the_hier_channelizer_names_a_bad_argument(name, value):
    with pytest.raises(ValueError, match=rf"^gocuda\.pfb\.channelizer_hier_ccf: {name} must .* got "):
        gocuda.pfb.channelizer_hier_ccf(**{"n_chans": 4, name: value})
