"""The DVB-S2 receiver, on what stock's transmitter sends through stock's channel."""

import functools
import math

import numpy as np
import pytest
from gnuradio import channels, dtv, gocuda
from gnuradio.gocuda.cli.bench.dvbs2_signal import PACKET, Mode, checkable, modes, pulse
from gnuradio.gocuda.cli.bench.dvbs2_signal import symbols as transmit

from harness import Graph, noise, slow, through, until

QPSK = Mode("QPSK", "1/2", short=True)
ONE_OF_EACH = [QPSK, Mode("8PSK", "3/5", True), Mode("16APSK", "3/4", True), Mode("32APSK", "3/4", True)]
EVERY_MODE = [mode for short in (False, True) for pilots in (True, False) for mode in modes(short=short, pilots=pilots)]
ON_A_GPU = gocuda.stats()["device"].startswith("cuda")

symbols = functools.cache(transmit)


def on_air(sent, snr, offset=0.02, clock=1.0001, sps=2, rolloff=0.2):
    """Returns the samples of some symbols, with the tail of their pulses. The offset is a share of the symbol rate."""
    impulses = np.zeros(sps * (sent.size + 10), complex)
    impulses[: sps * sent.size : sps] = sent.ravel()
    samples = np.convolve(impulses, pulse(sps, rolloff)).astype(np.complex64)
    return through(samples, channels.channel_model(10 ** (-snr / 20), offset / sps, clock, [0.6 - 0.8j], 7))


def receive(samples, receiver, **feeding):
    graph = Graph()
    capture = graph.capture(graph.feed(samples.astype(np.complex64), **feeding), receiver, dtype=np.uint8)
    graph.run()
    return capture.samples.reshape(-1, PACKET)


def packets_in(mode, first, end):
    """Returns those that lie in some frames."""
    return checkable(mode, end)[math.ceil(first * mode.frame_bytes / PACKET) :]


def margin(mode):
    """Returns the dB above the standard's threshold at which a mode must be free of errors."""
    # Without pilots, or with a header that is near the noise, the very first frame needs more than those after it.
    return 1 + (not mode.pilots) + 1.5 * (mode.threshold < 0)


def assert_gives_the_very_packets(mode, frames):
    snr, receiver = mode.threshold + margin(mode), gocuda.dvbs2_rx(*mode.arguments)
    got = receive(on_air(symbols(mode, frames), snr)[mode.frame_symbols + 1 :], receiver)
    np.testing.assert_array_equal(got, packets_in(mode, 1, frames))
    assert (receiver.frames(), receiver.frame_errors(), receiver.packet_errors()) == (frames - 1, 0, 0)
    assert receiver.locked()
    # Without pilots, a frame has only 90 symbols to tell the noise by.
    assert receiver.snr() == pytest.approx(snr, abs=0.6 if mode.pilots else 1.2)
    assert receiver.frequency_offset() == pytest.approx(0.02 / 1.0001, abs=2e-5)


@pytest.mark.parametrize(
    "mode", [*ONE_OF_EACH, Mode("QPSK", "1/2", True, False), Mode("8PSK", "3/5", True, False)], ids=str
)
def test_it_gives_the_very_packets_from_the_first_whole_frame_to_the_last(mode):
    assert_gives_the_very_packets(mode, 12)


@pytest.mark.slow
@pytest.mark.parametrize("mode", EVERY_MODE if ON_A_GPU else EVERY_MODE[::7], ids=str)
def test_every_mode(mode):
    assert_gives_the_very_packets(mode, 40 if mode.short else 20)


@pytest.mark.parametrize(
    ("sps", "rolloff", "offset", "clock", "gain"),
    [
        (2, 0.2, -0.04, 0.999, 2e9),
        slow(5, 0.35, 0, 1, 1e-15),
        slow(3, 0.25, 0.03, 1.001, 1e15),
        slow(2, 0.05, 0.01, 1, 1),
    ],
)
def test_other_signals(sps, rolloff, offset, clock, gain):
    samples = gain * on_air(symbols(QPSK, 12), 3, offset, clock, sps, rolloff)
    got = receive(samples, gocuda.dvbs2_rx(*QPSK.arguments, sps, rolloff))
    np.testing.assert_array_equal(got, packets_in(QPSK, 0, 12))


@pytest.mark.slow
def test_a_fractional_number_of_samples_and_a_gold_code():
    samples = on_air(transmit(QPSK, 12, 4321), 3, clock=3 / 2.4, sps=3)
    got = receive(samples, gocuda.dvbs2_rx(*QPSK.arguments, 2.4, goldcode=4321))
    np.testing.assert_array_equal(got, packets_in(QPSK, 0, 12))


@pytest.mark.parametrize("mode", [QPSK, slow(ONE_OF_EACH[1]), slow(ONE_OF_EACH[2])], ids=str)
def test_pilots_carry_it_through_phase_noise_and_a_drifting_carrier(mode):
    samples = on_air(symbols(mode, 12), mode.threshold + 2)
    # The phase wanders by 4° from one block of pilots to the next, and the frequency by 0.01% in a million symbols.
    wander = np.cumsum(noise(len(samples), float)) * np.radians(4) / np.sqrt(2 * 1476)
    drift = np.pi * 1e-10 * (np.arange(len(samples)) / 2) ** 2
    got = receive(samples * np.exp(1j * (wander + drift)), gocuda.dvbs2_rx(*mode.arguments))
    np.testing.assert_array_equal(got, packets_in(mode, 0, 12))


@pytest.mark.parametrize("lost", [0, np.nan, "noise", "cut", "jump", "faint"])
def test_it_finds_the_signal_again_after_a_fade(lost):
    samples, frame = on_air(symbols(QPSK, 12), 3), 2 * QPSK.frame_symbols
    before, during, after = np.split(samples, [int(3.6 * frame), int(6.4 * frame)])
    if lost == "jump":
        after = on_air(symbols(QPSK, 12), 3, -0.013, 0.9999)[-len(after) :] / 10
    hiss = noise(len(during) + 333)
    # The power of a faint signal is too small for a float32's reciprocal.
    kinds = {"noise": hiss, "cut": hiss[:0], "jump": hiss, "faint": during * 1e-21}
    during = kinds[lost] if isinstance(lost, str) else np.full(len(during), lost)
    receiver = gocuda.dvbs2_rx(*QPSK.arguments)
    got = receive(np.concatenate([before, during, after]), receiver)
    # The frame that fades may still be decoded, if the rest of it is erased.
    last = 4 if receiver.frame_errors() == 0 else 3
    np.testing.assert_array_equal(got, np.concatenate([packets_in(QPSK, 0, last), packets_in(QPSK, 7, 12)]))
    assert receiver.locked()


@pytest.mark.parametrize(("burst", "lead"), [(30_000, 100), (33_093, 1500), slow(37_217, 100), slow(36_186, 10_000)])
def test_the_first_whole_frame_counts_right_behind_a_louder_burst(burst, lead):
    samples, frame = on_air(symbols(QPSK, 12), 3), 2 * QPSK.frame_symbols
    heard = np.concatenate([samples[: 2 * frame + 5000], 10 * noise(burst), samples[7 * frame - lead :]])
    got = receive(heard, gocuda.dvbs2_rx(*QPSK.arguments))
    np.testing.assert_array_equal(got, np.concatenate([packets_in(QPSK, 0, 2), packets_in(QPSK, 7, 12)]))


def test_single_wild_samples_cost_no_packet():
    samples = on_air(symbols(QPSK, 12), 3).copy()
    samples[[20_000, 60_000, 110_000, 150_000]] = np.nan, np.inf, 1e30, 300
    np.testing.assert_array_equal(receive(samples, gocuda.dvbs2_rx(*QPSK.arguments)), packets_in(QPSK, 0, 12))


@pytest.mark.parametrize("level", [1, 0, np.nan, np.inf, 1e30])
def test_no_signal_gives_no_packet(level):
    receiver = gocuda.dvbs2_rx(*QPSK.arguments)
    assert receive(noise(100_000) * np.float32(level), receiver).size == 0
    assert not receiver.locked() and receiver.frames() == 0 and math.isnan(receiver.snr())


@pytest.mark.parametrize("length", [0, 1, 9, 200])
def test_a_stream_too_short_for_a_frame_ends(length):
    assert receive(noise(length), gocuda.dvbs2_rx(*QPSK.arguments)).size == 0


def test_frames_under_the_threshold_are_counted_and_give_nothing():
    receiver = gocuda.dvbs2_rx(*QPSK.arguments)
    assert receive(on_air(symbols(QPSK, 12)[:4], -1.5), receiver).size == 0
    assert receiver.frame_errors() == receiver.frames() >= 3


def test_another_mode_gives_no_frame():
    receiver = gocuda.dvbs2_rx(dtv.FECFRAME_SHORT, dtv.C3_5, dtv.MOD_QPSK)
    assert receive(on_air(symbols(QPSK, 12), 20), receiver).size == 0
    assert not receiver.locked() and receiver.frames() == 0


def dummy_frame():
    """Returns the header of MODCOD 0, whose code is the scrambling alone, and 36 slots of noise."""
    bits = np.array([int(bit) for bit in f"{0x18D2E82:026b}{0x719D83C953422DFA:064b}"])
    return np.concatenate([(1 - 2 * bits) * np.resize([1 + 1j, -1 + 1j], 90) / np.sqrt(2), noise(36 * 90) / np.sqrt(2)])


def test_dummy_frames_other_modes_and_changing_pilots_do_no_harm():
    bare, other = symbols(Mode("QPSK", "1/2", True, False), 12), symbols(ONE_OF_EACH[2], 12)[0]
    between = [[], [dummy_frame()], [dummy_frame()] * 3, [other], []]
    frames = [[(bare if k % 3 else symbols(QPSK, 12))[k], *between[k % 5]] for k in range(12)]
    receiver = gocuda.dvbs2_rx(*QPSK.arguments)
    got = receive(on_air(np.concatenate([part for parts in frames for part in parts]), 4), receiver)
    np.testing.assert_array_equal(got, packets_in(QPSK, 0, 12))
    assert (receiver.frames(), receiver.frame_errors()) == (12, 0)


def test_any_chunking_gives_the_same_packets():
    # So near the threshold, some frames fail and others do not.
    samples, first = on_air(symbols(QPSK, 12), 0.2)[5000:], gocuda.dvbs2_rx(*QPSK.arguments)
    whole = through(samples, first, dtype=np.uint8).reshape(-1, PACKET)
    assert 0 < first.frame_errors() < first.frames()
    for pieces in [1, 4099, 2, 700], [8191]:
        receiver = gocuda.dvbs2_rx(*QPSK.arguments)
        np.testing.assert_array_equal(receive(samples, receiver, pieces=pieces), whole)
        assert receiver.snr() == pytest.approx(first.snr(), abs=1e-3)


def test_a_live_stream_is_held_back_by_no_more_than_a_window_and_stays_on_the_device():
    samples, receiver, graph = on_air(symbols(QPSK, 12), 3), gocuda.dvbs2_rx(*QPSK.arguments), Graph()
    feed = graph.feed(samples, gate=2 * (5 * QPSK.frame_symbols + 8192 + 100))
    capture = graph.capture(feed, receiver, dtype=np.uint8)
    graph.start()
    until(lambda: capture.count >= checkable(QPSK, 5).size)
    assert receiver.locked()
    graph.finish()
    assert (graph.counted("bytes_up"), graph.counted("bytes_down")) == (samples.nbytes, checkable(QPSK, 12).size)


def test_it_goes_on_after_a_lock_and_in_a_second_run():
    samples, receiver, graph = on_air(symbols(QPSK, 12), 3), gocuda.dvbs2_rx(*QPSK.arguments), Graph()
    capture = graph.capture(graph.feed(samples, gate=11 * QPSK.frame_symbols), receiver, dtype=np.uint8)
    graph.start()
    until(lambda: capture.count >= checkable(QPSK, 4).size)
    graph.relock()
    graph.finish()
    first_run = capture.samples.tobytes()
    assert first_run.startswith(checkable(QPSK, 4).tobytes()) and first_run.endswith(packets_in(QPSK, 6, 12).tobytes())
    graph.run_again()
    assert capture.samples.tobytes() == first_run + checkable(QPSK, 12).tobytes()


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"sps": 1.5}, "sps must be from 2 to 1024, got 1.5"),
        ({"sps": math.nan}, "sps must be finite"),
        ({"rolloff": 0}, "rolloff must be from 0.05 to 1, got 0"),
        ({"goldcode": -1}, "goldcode must be .*got -1"),
        ({"constellation": dtv.MOD_16QAM}, "constellation must be .*got MOD_16QAM"),
        ({"constellation": dtv.MOD_8PSK}, "rate must be .*got C1_2"),
        ({"rate": dtv.C9_10}, "rate must be .*got C9_10"),
    ],
)
def test_a_bad_argument_is_named(changes, complaint):
    arguments = dict(zip(("framesize", "rate", "constellation"), QPSK.arguments, strict=True))
    with pytest.raises(ValueError, match=f"^gocuda.dvbs2_rx: {complaint}"):
        gocuda.dvbs2_rx(**arguments | changes)
