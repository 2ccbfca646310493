"""An error bound for each output, in proportion to the inputs that it depends on rather than to the stream's peak.

The bounds are measured: the reference runs again with each input perturbed by a few rounding errors. An output that
depends on faint samples then moves little, and one that depends on zeros not at all.
"""

import numpy as np

from .compare import ROUNDING
from .signals import noise

# One run's perturbations may cancel, so there are several. A bound is MARGIN times the largest effect.
RUNS, MARGIN = 3, 4
# The radii, in elements, of the running maxima that smooth a bound and that measure the signal's level.
RADIUS, LEVEL_RADIUS = 2, 50
# Below this a float32 has no relative precision.
SMALLEST = float(np.finfo(np.float32).tiny)


def moved(rows, by, seed):
    """Adds an error of magnitude `by`, with a random sign or phase, to each finite element."""
    directions = noise(rows.shape, rows.dtype, seed)
    with np.errstate(all="ignore"):
        return np.where(np.isfinite(rows), rows + by * directions / np.abs(directions), rows).astype(rows.dtype)


def rounded(rows, seed):
    """Perturbs each float by a few rounding errors. Integers stay exact."""
    return moved(rows, ROUNDING * magnitude(rows), seed) if rows.dtype.kind in "fc" else rows


def magnitude(rows):
    """Returns |rows| in float64, with 0 for NaN and infinity."""
    return np.where(np.isfinite(rows), np.abs(rows.astype(np.result_type(rows, np.float64))), 0)


def movement(rows, others):
    """Returns the most that each element differs in other runs. That is infinite if one of those is not finite."""
    with np.errstate(invalid="ignore"):
        gaps = np.abs(np.array(others, np.result_type(rows, np.float64)) - rows)
    return np.where(np.isfinite(rows), np.where(np.isnan(gaps), np.inf, gaps).max(axis=0), 0)


def nearby(sizes, radius):
    """Returns the running maximum over ±radius elements, since a single size may be small by chance."""
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(sizes.ravel(), radius), 2 * radius + 1)
    return windows.max(axis=1).reshape(sizes.shape)


def spread(rows, others, radius=RADIUS):
    """Returns the movement around each output, but none for one that is 0 in every run."""
    moves = movement(rows, others)
    return np.where((moves > 0) | (rows != 0), nearby(moves, radius), 0)


def level(rows):
    """Returns the size of the outputs around each one."""
    return nearby(magnitude(rows), LEVEL_RADIUS)


def terms(rows, others):
    """Estimates the size of the terms that sum to each output. A relative tolerance applies to that.

    Where terms cancel that is more than the output, as its movement in the runs on `rounded` inputs shows. But a loop
    may move by far more than any of its terms would, so the stream's level bounds it.
    """
    shown = np.minimum(spread(rows, others) / ROUNDING, MARGIN * level(rows))
    sizes = np.where(rows != 0, nearby(magnitude(rows), RADIUS), 0)
    return np.maximum(sizes, np.minimum(shown, sizes.max(initial=0)))


def lax(rows, bound, fraction):
    """Returns which bounds exceed a fraction of the local level. Those of subnormal numbers do not count."""
    return bound > np.maximum(fraction * level(rows), SMALLEST)


def assert_within(actual, expected, bound):
    """Checks the count, and each element that should be finite against its own bound."""
    __tracebackhide__ = True
    assert actual.shape == expected.shape, f"got {actual.shape} items, expected {expected.shape}"
    with np.errstate(invalid="ignore"):
        error = np.abs(actual - expected.astype(np.result_type(expected, np.float64)))
    wrong = np.argwhere(np.isfinite(expected) & np.isfinite(bound) & ~(error <= bound + SMALLEST))
    if len(wrong):
        first = tuple(wrong[0])
        raise AssertionError(
            f"{len(wrong)} of {actual.size} samples, from {wrong[0]} to {wrong[-1]}, are beyond their local bounds; "
            f"the first is {actual[first]}, expected {expected[first]} within {bound[first]:.3g}"
        )
