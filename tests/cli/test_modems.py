"""Under `gocuda.enable`, each of stock's modulators and demodulators is one island of twins."""

import json

import numpy as np
import pytest

from harness import Tolerance, assert_close, python, slow

MODEMS = {
    "qpsk": ("generic", "digital.constellation_dqpsk().base(), samples_per_symbol=4"),
    "8psk": ("psk", "8, samples_per_symbol=4"),
    "16qam": ("generic", "digital.qam_constellation(16), samples_per_symbol=4"),
    "gmsk": ("gmsk", "samples_per_symbol=4"),
    "gfsk": ("gfsk", "samples_per_symbol=4"),
}
# By then the gain, the carrier and the clock have settled.
ACQUIRED = 8000
PROGRAM = """
    import json, threading
    import numpy as np
    from gnuradio import digital

    def run(block, source, sink, items):
        top, sink = gr.top_block(), sink()
        top.connect(source(items), block, sink)
        # A flowgraph that is stopped early gives too little.
        timer = threading.Timer(30, top.stop)
        timer.start()
        top.run()
        timer.cancel()
        parts = [it for it in vars(block).values() if hasattr(it, "nitems_read")]
        twins = [it for it in parts if hasattr(it, "stock")]
        plan = [line.split()[0] for line in gocuda.explain(*twins).splitlines() if line.strip()] if twins else []
        return sink.data(), dict(stock=len(parts) - len(twins), **{{word: plan.count(word) for word in WORDS}})

    WORDS = "island", "up", "down"
    message = np.random.default_rng(0).integers(0, 256, 5000).tolist()
    to_air = blocks.vector_source_b, blocks.vector_sink_c
    from_air = blocks.vector_source_c, blocks.vector_sink_b
    their_signal, _ = run(digital.{name}_mod({arguments}), *to_air, message)
    their_bits, _ = run(digital.{name}_demod({arguments}), *from_air, their_signal)
    gocuda.enable()
    signal, modulator = run(digital.{name}_mod({arguments}), *to_air, message)
    bits, demodulator = run(digital.{name}_demod({arguments}), *from_air, their_signal)
    np.savez("{path}", message=message, signal=signal, bits=bits, their_signal=their_signal, their_bits=their_bits)
    print("plans", json.dumps([modulator, demodulator]))
"""


@pytest.mark.parametrize("modem", ["qpsk", slow("8psk"), slow("16qam"), "gmsk", slow("gfsk")])
def test_a_modem_is_two_islands_and_gives_stocks_bits(modem, tmp_path):
    name, arguments = MODEMS[modem]
    printed = python(PROGRAM.format(name=name, arguments=arguments, path=tmp_path / "streams.npz"))
    plans = json.loads(next(line for line in printed.splitlines() if line.startswith("plans")).removeprefix("plans"))
    assert plans == [{"stock": 0, "island": 1, "up": 1, "down": 1}] * 2
    assert "no stock block splits an island" in printed

    found = np.load(tmp_path / "streams.npz")
    bits, expected = found["bits"], found["their_bits"]
    assert 0 <= len(bits) - len(expected) < 64 * 4, "stock drops a tail of some dozens of symbols"
    assert np.array_equal(bits[ACQUIRED : len(expected)], expected[ACQUIRED:])
    # Stock's AGC holds the peaks of 16QAM at 1, which is too low for its grid, so there many bits are wrong.
    message, last = np.unpackbits(found["message"].astype(np.uint8)), expected[-10_000:]
    right = max(np.mean(message[-10_000 - lag : -lag] == last) for lag in range(1, 1000))
    assert right > 0.6 if modem == "16qam" else right == 1

    signal, expected = found["signal"], found["their_signal"]
    assert abs(len(signal) - len(expected)) < 100
    count = min(len(signal), len(expected))
    if name in ("gmsk", "gfsk"):  # a free phase keeps each rounding, so its steps are compared
        signal, expected = (y[1:] * y[:-1].conj() for y in (signal, expected))
    assert_close(signal[: count - 1], expected[: count - 1], Tolerance(rtol=1e-5, why="stock's sine is a table"))
