"""ofdm_tx, ofdm_rx and the synchronizer, against stock's at either end of a link."""

import functools

import numpy as np
import pytest
from gnuradio import digital, gocuda

from harness import Graph, Tag, Tolerance, assert_close, noise, python, same_as_stock, slow, twin, until

SYMBOL = 80
# With 8-PSK stock's receiver loses a packet after one that does not fill its last symbol.
LENGTHS = [2, 50, 200, 5, 95, 17] * 5
FORMATS = {
    "default": {},
    "scrambled 8-PSK": {"bps_header": 2, "bps_payload": 3, "scramble_bits": True},
    "128 carriers": {
        "fft_len": 128,
        "cp_len": 32,
        "bps_payload": 2,
        "occupied_carriers": [[*range(-50, 0), *range(1, 40)], [*range(1, 40), *range(-50, 0)]],
        "pilot_carriers": [[-55, 45]],
        "pilot_symbols": [[1, -1], [1j, 1]],
    },
}


def length_tags(lengths, key="packet_length"):
    return [Tag(int(at), key, int(length)) for at, length in zip(np.cumsum([0, *lengths]), lengths, strict=False)]


def payloads(lengths):
    return np.split(noise(sum(lengths), np.uint8), np.cumsum(lengths)[:-1])


def transmitted(namespace, lengths, **options):
    """Returns each packet's frame."""
    graph = Graph()
    feed = graph.feed(np.concatenate(payloads(lengths)), tags=length_tags(lengths))
    out = graph.capture(feed, namespace.ofdm_tx(**options))
    graph.run()
    return np.split(out.samples, [tag.offset for tag in out.tags][1:])


def on_air(frames, gap=200, noisiness=0.05, offset=0.04):
    """Returns frames with gaps, an echo, noise, and an offset of over two carriers."""
    x = np.concatenate([np.zeros(500), *(np.append(frame, np.zeros(gap)) for frame in frames), np.zeros(1000)])
    x = np.convolve(x, [1, 0.1j])[:-1] * np.exp(2j * np.pi * offset * np.arange(len(x)))
    return (x + noisiness * noise(len(x), seed=7)).astype(np.complex64)


def received(namespace, x, **options):
    """Returns the capture, and each packet by its number."""
    graph = Graph()
    out = graph.capture(graph.feed(x), namespace.ofdm_rx(**options), dtype=np.uint8)
    graph.run()
    lengths = {tag.offset: tag.value for tag in out.tags if tag.key == "packet_length"}
    found = [
        (tag.value, out.samples[tag.offset :][: lengths[tag.offset]]) for tag in out.tags if tag.key == "packet_num"
    ]
    assert len(dict(found)) == len(found)
    return out, dict(found)


def assert_got(packets, lengths, numbers=None):
    sent = payloads(lengths)
    assert list(packets) == list(numbers or range(len(lengths)))
    assert all(np.array_equal(packet, sent[number]) for number, packet in packets.items())


@functools.cache
def recording(_=None):
    return on_air(transmitted(digital, LENGTHS[:8]))


test_transmitter = twin("ofdm_tx", packet_length_tag_key="frame", bps_payload=2, rolloff=3).follows_stock(
    types="bc",
    items=300,
    refuses={"fft_len": 0, "bps_header": 4, "sync_word1": [1], "rolloff": 17},
)
test_receiver = twin("ofdm_rx", bps_payload=1).has_stocks_interface(
    signal=recording, types="cb", refuses={"cp_len": -1, "bps_payload": 0, "packet_length_tag_key": ""}
)
test_synchronizer = twin("ofdm_sync_sc_cfb", fft_len=64, cp_len=16).has_stocks_interface(
    signal=recording, types="cf", refuses={"fft_len": 1, "cp_len": -1}
)


@pytest.mark.parametrize("even", [False, True])
def test_the_synchronizer_marks_stocks_samples_and_holds_stocks_angles(even):
    outputs = []
    for namespace in gocuda, digital:
        graph, block = Graph(), namespace.ofdm_sync_sc_cfb(64, 16, even, 0.8)
        feed = graph.feed(recording(), tags=[Tag(1000, "mark", 1)])
        outputs.append([graph.capture(feed, block, dtype=np.float32), graph.capture((block, 1), dtype=np.uint8)])
        graph.run()
    (angles, marks), (their_angles, their_marks) = outputs
    assert marks.count == angles.count == len(recording())
    assert marks.samples.sum() == 8
    assert_close(marks.samples[: their_marks.count], their_marks.samples)
    assert_close(
        angles.samples[: their_angles.count], their_angles.samples, Tolerance(1e-5, why="stock's arctangent is a table")
    )
    assert (angles.tags, marks.tags) == (their_angles.tags, their_marks.tags)


@pytest.mark.parametrize("name", FORMATS)
def test_the_transmitter_gives_stocks_samples_and_tags(name):
    def build(graph, ns):
        tags = [*length_tags(LENGTHS), Tag(0, "tx_time", 5), Tag(30, "note", 1)]
        graph.capture(graph.feed(np.concatenate(payloads(LENGTHS)), tags=tags), ns.ofdm_tx(**FORMATS[name]))

    same_as_stock(build)


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.usefixtures("each_layout")
def test_each_end_understands_stocks_other_end(name):
    options = FORMATS[name]
    for sender, receiver in (gocuda, digital), (digital, gocuda):
        assert_got(received(receiver, on_air(transmitted(sender, LENGTHS, **options)), **options)[1], LENGTHS)


@pytest.mark.parametrize("pieces", [None, [1, 700, 3, 4099, 79]])
def test_the_receiver_gives_stocks_tags(pieces):
    tags = [Tag(0, "lost", 1), Tag(600, "in a header", 2), Tag(1500, "in a payload", 3)]

    def build(graph, ns):
        graph.capture(graph.feed(recording(), pieces=pieces, tags=tags), ns.ofdm_rx(), dtype=np.uint8)

    assert len(same_as_stock(build).captures[0].tags) > 3 * 8


@pytest.mark.parametrize(("gap", "noisiness"), [(0, 0.05), (0, 1.0), slow(40, 1.3)])
def test_the_receiver_loses_no_packet_that_stock_gets(gap, noisiness):
    lengths = [20, 60] * 150
    x = on_air(transmitted(gocuda, lengths, bps_payload=2), gap, noisiness)
    for cut in x, x[: -1000 + SYMBOL]:  # the last frame ends with the stream, but for the receiver's delay
        ours, theirs = (received(namespace, cut, bps_payload=2)[1] for namespace in (gocuda, digital))
        assert len(theirs) > 30
        assert ours.keys() >= theirs.keys()
        assert_got(ours, lengths, ours)


def test_one_sync_word_gives_the_packets_that_it_gives_in_stock():
    x = on_air(transmitted(gocuda, LENGTHS, sync_word2=()), offset=0.001)
    ours, theirs = (received(namespace, x, sync_word2=())[1] for namespace in (gocuda, digital))
    assert ours.keys() == theirs.keys() != set()
    assert_got(ours, LENGTHS, ours)


def test_the_transmitters_length_tags_do_not_mislead_the_receiver():
    lengths, graph = [2] * 50, Graph()
    feed = graph.feed(np.concatenate(payloads(lengths)), tags=length_tags(lengths))
    out = graph.capture(feed, digital.ofdm_tx(), gocuda.ofdm_rx(), dtype=np.uint8)
    graph.run()
    assert_close(out.samples, np.concatenate(payloads(lengths)[:-1]))


def test_corrupt_and_cut_frames_cost_only_themselves():
    lengths = [30, 30, 30, 4000, 30, 30, 4000, 30]
    frames = transmitted(gocuda, lengths)
    frames[0][2 * SYMBOL : 3 * SYMBOL] *= noise(SYMBOL)  # the header
    frames[2][-SYMBOL:] *= -1
    frames[3], frames[6] = frames[3][: 5 * SYMBOL], frames[6][: 3 * SYMBOL]
    assert_got(received(gocuda, on_air(frames))[1], lengths, [1, 4, 5, 7])


def test_packets_from_one_byte_to_the_longest_that_a_header_can_tell():
    lengths = [1, 4091, 1, 4092, 2]
    assert_got(received(gocuda, on_air(transmitted(gocuda, lengths)))[1], lengths, [0, 1, 2, 4])


@pytest.mark.slow
def test_the_transmitter_takes_a_packet_of_a_mebibyte():
    (frame,) = transmitted(gocuda, [1 << 20], bps_payload=3)
    assert len(frame) == SYMBOL * (3 + -(-8 * ((1 << 20) + 4) // (3 * 48)))
    (short,) = transmitted(digital, [1 << 9], bps_payload=3)
    assert np.abs(frame).max() < 64
    assert_close(frame[: 2 * SYMBOL], short[: 2 * SYMBOL])


@pytest.mark.parametrize(
    "x",
    [noise(200_000), np.zeros(200_000, np.complex64), np.ones(200_000, np.complex64)],
    ids=["noise", "zeros", "a tone"],
)
def test_what_is_no_signal_gives_nothing(x):
    assert received(gocuda, x)[0].count == 0


def test_debug_log_writes_stocks_files(tmp_path, monkeypatch):
    for namespace in gocuda, digital:
        (tmp_path / namespace.__name__).mkdir()
        monkeypatch.chdir(tmp_path / namespace.__name__)
        received(namespace, on_air(transmitted(namespace, LENGTHS[:3], debug_log=True)), debug_log=True)
    ours, theirs = ({path.name: path for path in (tmp_path / ns.__name__).iterdir()} for ns in (gocuda, digital))
    assert ours.keys() == theirs.keys()
    for name in "tx-hdr.dat", "post-payload-demod.dat", "post-payload-crc.dat":
        assert ours[name].read_bytes() == theirs[name].read_bytes() != b""


def test_a_lone_packet_comes_out_once_its_samples_are_in():
    frames = transmitted(gocuda, [40, 40])
    graph = Graph()
    feed = graph.feed(on_air(frames, 5000), gate=500 + len(frames[0]) + SYMBOL)
    out = graph.capture(feed, gocuda.ofdm_rx(), dtype=np.uint8)
    graph.start()
    until(lambda: out.count == 40)
    graph.relock()
    graph.finish()
    assert_close(out.samples, np.concatenate(payloads([40, 40])))


def test_a_links_work_does_not_grow_with_the_packets_in_a_batch():
    script = """
        def counts(length):
            tb, sink, before = gr.top_block(), blocks.vector_sink_b(), gocuda.stats()
            source = gocuda.vector_source_b(list(range(240)) * 2)
            tagger = gocuda.stream_to_tagged_stream(1, 1, length, "packet_length")
            tb.connect(source, tagger, gocuda.ofdm_tx(), gocuda.ofdm_rx(), sink)
            tb.run()
            assert sink.data() == (list(range(240)) * 2)[:-length]
            return [gocuda.stats()[name] - before[name] for name in ("launches", "read_backs")]

        few, many = counts(240), counts(4)
        assert many[0] <= few[0] + 10 < 60 and many[1] <= few[1] + 2, (few, many)
    """
    python(script, GR_CONF_DEFAULT_BUFFER_SIZE=1 << 22)  # so that a batch may be the whole stream from the start
