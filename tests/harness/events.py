"""Impairments of a signal: silence, bursts, fades, NaN and infinity. Each takes and returns an array, a row an item."""

import numpy as np

STEP = 1e5  # 100 dB
# No event touches twice this fraction of the items at either end.
SPARED = 0.1


def burst(rows):
    """Zeros, a burst 100 dB above the signal, and another that ends in zeros."""
    return _scaled(rows, {0.2: 0, 0.35: 1, 0.42: STEP, 0.45: 1, 0.6: STEP, 0.62: 0, 0.8: 1})


def fade(rows):
    """The same steps downwards, for a block that is made for the signal's own level. An integer keeps its last bit."""
    faded = _scaled(rows, {0.2: 1 / STEP, 0.42: 1, 0.5: 0, 0.65: 1 / STEP, 0.8: 1})
    return faded if rows.dtype.kind in "fc" else faded | (_scaled(rows, {0.5: 0, 0.65: 1}) & 1)


def nan(rows):
    return _with(rows, np.nan)


def infinity(rows):
    return _with(rows, np.inf)


def for_type(dtype):
    """Returns the events that elements of a type can hold."""
    return [burst, fade, nan, infinity] if np.dtype(dtype).kind in "fc" else [fade]


def _scaled(rows, gains):
    """Applies gains, each keyed by the fraction of the stream at which it begins."""
    gain = np.ones((len(rows), 1))
    for start, value in gains.items():
        gain[round(start * len(rows)) :] = value
    return (rows * gain).astype(rows.dtype)


def _with(rows, value):
    rows = rows.copy()
    rows[len(rows) // 2, -1] = value
    return rows
