"""The blocks of the DVB-S2 receiver, each alone."""

from itertools import pairwise

import numpy as np
import pytest
from gnuradio import dtv, gocuda
from gnuradio.gocuda.cli.bench.dvbs2_signal import BITS, PACKET, Mode, checkable, symbols, transmitter, transport_stream

from harness import Graph, Tag, assert_close, noise, slow, through

QPSK, APSK = Mode("QPSK", "1/2", short=True), Mode("16APSK", "3/4", short=True)


def run(items, *row, dtype=np.complex64, **feeding):
    graph = Graph()
    capture = graph.capture(graph.feed(items, **feeding), *row, dtype=dtype)
    graph.run()
    return capture


def sent(mode, stages, frames, dtype):
    """Returns what stock's transmitter has after so many blocks, a row for each frame."""
    row = transmitter(mode)[:stages]
    stream = through(transport_stream(mode, frames + 2).ravel(), *row, dtype=dtype)
    length = {1: 8 * mode.frame_bytes + 80, 4: 16200, 6: 16200 // BITS[mode.constellation]}[stages]
    return stream[: frames * length].reshape(frames, length)


def error_in_db(got, wanted):
    return 10 * np.log10(np.mean(abs(got - wanted) ** 2))


def behind_the_matched_filter(points, sps):
    """Returns a raised cosine of roll-off 0.35 for each point, with the first on sample 0."""
    count = round(len(points) * sps)
    bins = np.fft.fftfreq(count, 1 / count).round().astype(int)
    shape = np.cos(np.pi / 2 * np.clip((abs(bins) / len(points) - 0.325) / 0.35, 0, 1)) ** 2
    return np.fft.ifft(np.fft.fft(points)[bins % len(points)] * shape * count / len(points)).astype(np.complex64)


@pytest.mark.parametrize(
    ("sps", "ppm", "count"), [(2, 700, 30_000), (2, 0, 3000), slow(2.3, -200, 30_000), slow(9, 50, 30_000)]
)
def test_the_symbol_sync_gives_each_symbol_once_with_its_tags(sps, ppm, count):
    points, period = np.exp(0.25j * np.pi * (noise(count, np.uint8) % 8)), sps * (1 + ppm / 1e6)
    # The stream begins 7 samples late, and the interpolator needs 3 more.
    tags = [Tag(round(k * period) - 7, "symbol", k) for k in (20, 2047, count - 50)]
    got = run(behind_the_matched_filter(points, period)[7:], gocuda.feedforward_symbol_sync_cc(sps), tags=tags)
    first = 20 - got.tags[0].offset
    assert [tag.value - tag.offset for tag in got.tags] == [first] * 3
    assert first <= 6 and count - 3 <= first + got.count <= count
    assert error_in_db(got.samples, points[first:][: got.count]) < -36


@pytest.mark.parametrize(
    "mode", [QPSK, Mode("QPSK", "1/2", True, False), slow(APSK), slow(Mode("32APSK", "5/6", True, False))], ids=str
)
def test_the_frame_and_carrier_syncs_give_the_data_symbols(mode):
    stream = symbols(mode, 4).ravel()[1000:]
    stream = 5 * stream * np.exp(2j * np.pi * (0.3 - 0.0123 * np.arange(len(stream)))) + 0.05 * noise(len(stream))
    frames = run(stream.astype(np.complex64), gocuda.dvbs2_frame_sync_cc(*mode.arguments))
    starts = [k * mode.frame_symbols for k in range(3)]
    assert frames.count == 3 * mode.frame_symbols
    assert [tag[:3] for tag in frames.tags if tag.key != "freq_offset"] == [
        (0, "frame_gap", True),
        *((start, "frame_len", mode.frame_symbols) for start in starts),
    ]
    assert [tag.value for tag in frames.tags if tag.key == "freq_offset"] == pytest.approx([-0.0123] * 3, abs=1e-4)

    data, wanted = (
        run(frames.samples, gocuda.dvbs2_carrier_sync_cc(*mode.arguments), tags=frames.tags),
        sent(mode, 6, 4, np.complex64),
    )
    snr = -error_in_db(0.01 * noise(len(stream)), 0)
    # The gain assumes the constellation's mean energy, from which that of an APSK frame differs by 1%.
    assert error_in_db(data.samples, wanted[1:].ravel()) < -snr + (0.2 if mode.constellation == "QPSK" else 1.5)
    assert [tag.value for tag in data.tags if tag.key == "snr"] == pytest.approx([snr] * 3, abs=1.2)


def test_the_frame_sync_finds_a_header_just_behind_the_onset_of_a_signal():
    frame, hiss = symbols(QPSK, 1)[0], 0.5 * noise(100 * 8500).reshape(100, -1)
    bursts = np.pad(np.resize(np.roll(frame, 130), 8500) + hiss, [(0, 0), (0, 1000)])
    got = run(bursts.ravel().astype(np.complex64), gocuda.dvbs2_frame_sync_cc(*QPSK.arguments))
    assert got.count == 100 * len(frame)


def test_a_frame_of_another_length_is_a_fault():
    graph = Graph()
    graph.capture(
        graph.feed(noise(100), tags=[Tag(0, "frame_len", 100)]), gocuda.dvbs2_carrier_sync_cc(*QPSK.arguments)
    )
    [fault] = graph.run().faults()
    assert "must have 8190 symbols, or 8370 with pilots, got 100" in fault


@pytest.mark.parametrize(
    "mode",
    [QPSK, Mode("8PSK", "3/5", True), slow(Mode("8PSK", "2/3", True)), APSK, Mode("32APSK", "3/4", True)],
    ids=str,
)
def test_the_demapper_gives_max_log_ratios_in_the_order_of_the_code(mode):
    bits, (size, rate, constellation) = BITS[mode.constellation], mode.arguments
    clean, places = sent(mode, 6, 2, np.complex64), np.arange(16200)
    modulator = dtv.dvbs2_modulator_bc(size, rate, constellation, dtv.INTERPOLATION_OFF)
    points = through(np.resize(np.arange(2**bits, dtype=np.uint8), 16200), modulator)[: 2**bits]
    x = (clean + 0.1 * noise(clean.size).reshape(clean.shape)).astype(np.complex64)
    x[0, 5] = np.nan
    distances = abs(x[..., None] - points.astype(complex)) ** 2
    ones = [np.arange(2**bits) >> bit & 1 == 1 for bit in reversed(range(bits))]
    ratios = np.nan_to_num(np.stack([distances[..., ~one].min(-1) - distances[..., one].min(-1) for one in ones], -1))

    def interleaved(plane):
        interleaver = dtv.dvbs2_interleaver_bb(size, rate, constellation)
        labels = through(np.tile(places >> plane & 1, 3).astype(np.uint8), interleaver, dtype=np.uint8)
        return np.unpackbits(labels[: 16200 // bits, None], axis=1)[:, -bits:].ravel().astype(int) << plane

    wanted = np.empty((2, 16200))
    wanted[:, sum(map(interleaved, range(14)))] = ratios.reshape(2, -1) * [[10**0.6], [10**2]]
    demapper = gocuda.dvbs2_demapper_cf(*mode.arguments, 6)
    got = run(x.ravel(), demapper, dtype=np.float32, tags=[Tag(x.shape[1], "snr", 20.0)])
    assert_close(got.samples, wanted.ravel())
    assert [tag[:2] for tag in got.tags] == [(16200, "snr")]
    assert np.array_equal(
        run(clean.ravel(), demapper, dtype=np.float32).samples > 0, sent(mode, 4, 2, np.uint8).ravel()
    )


def deframe(frames, **feeding):
    deframer = gocuda.dvbs2_deframer_bb(*QPSK.arguments[:2])
    got = run(frames.ravel(), deframer, dtype=np.uint8, **feeding).samples.reshape(-1, PACKET)
    numbers = {packet.tobytes(): k for k, packet in enumerate(checkable(QPSK, 4))}
    missing = sorted(set(numbers.values()) - {numbers[packet.tobytes()] for packet in got})
    assert len(got) + len(missing) == len(numbers)
    return missing, deframer.frame_errors(), deframer.packet_errors()


def test_the_deframer_drops_only_what_is_spoilt():
    # A frame has 869 bytes, so packets 4, 9 and 13 lie in two.
    frames, length = sent(QPSK, 1, 4, np.uint8), 8 * 879

    def flipped(frame, bit):
        spoilt = frames.copy()
        spoilt[frame, bit] ^= 1
        return spoilt

    assert deframe(frames, pieces=[1, 3001]) == ([], 0, 0)
    assert deframe(flipped(0, 80 + 8 * 200)) == ([1], 0, 1)
    assert deframe(flipped(0, -1)) == deframe(flipped(1, 80)) == ([4], 0, 1)
    assert deframe(flipped(1, 9)) == deframe(frames, tags=[Tag(length, "corrected", -1)]) == ([*range(4, 10)], 1, 0)
    assert deframe(frames, tags=[Tag(length, "corrected", 12), Tag(2 * length, "frame_gap", True)]) == ([9], 0, 0)
    assert deframe(frames[[0, 2, 3]]) == ([*range(4, 10)], 0, 1)


def crc8(data):
    crc = 0
    for bit in np.unpackbits(np.frombuffer(data, np.uint8)).tolist():
        crc = (crc << 1 & 0xFF) ^ (0xD5 if crc >> 7 != bit else 0)
    return bytes([crc])


def frame(data, syncd, matype=0xF2, upl=1504, dfl=None):
    fields = (upl, 2), (8 * len(data) if dfl is None else dfl, 2), (0x47, 1), (syncd, 2)
    header = bytes([matype, 0]) + b"".join(value.to_bytes(size, "big") for value, size in fields)
    return np.unpackbits(np.frombuffer((header + crc8(header) + data).ljust(879, b"\xaa"), np.uint8))


def test_the_deframer_takes_padded_frames_and_packets_that_lie_in_several():
    data = np.packbits(sent(QPSK, 1, 4, np.uint8)[:, 80:]).tobytes()
    cuts = [0, 50, 50, 120, 188, 189, 752, 1500, 2256, 3000, len(data)]
    frames = [
        frame(data[start:end], 8 * (-start % PACKET) if start + -start % PACKET < end else 0xFFFF)
        for start, end in pairwise(cuts)
    ]
    assert deframe(np.array(frames)) == ([], 0, 0)


@pytest.mark.parametrize("wrong", [{"matype": 0x72}, {"matype": 0xFA}, {"upl": 0}, {"dfl": 65528}, {"syncd": 7000}])
def test_the_deframer_counts_a_header_of_anything_else_as_an_error(wrong):
    data = np.packbits(sent(QPSK, 1, 1, np.uint8)[:, 80:]).tobytes()
    assert deframe(frame(data, **{"syncd": 0} | wrong)) == ([*range(18)], 1, 0)
