"""Local bounds: how far each output may be off, going by the samples that it comes from and by no louder ones.

They are measured. A reference runs again with each input moved by a few roundings of its own size. An output that
comes from faint samples then moves little, and one that comes from zeros not at all.
"""

import numpy as np

from .compare import ROUNDING
from .signals import noise

# One run's moves may cancel, and an error may be a few times the usual one.
RUNS, MARGIN = 3, 4
# Elements on either side over which a size is pooled, and a level. No others get a loud neighbour's bound.
REACH, LEVEL_REACH = 2, 50
# Below this a float32 has no relative precision.
SMALLEST = float(np.finfo(np.float32).tiny)


def moved(rows, by, seed):
    """Moves each float by so much, in a direction of its own."""
    ways = noise(rows.shape, rows.dtype, seed)
    with np.errstate(all="ignore"):
        return np.where(np.isfinite(rows), rows + by * ways / np.abs(ways), rows).astype(rows.dtype)


def rounded(rows, seed):
    """Moves each float by a few of its roundings."""
    return moved(rows, ROUNDING * magnitude(rows), seed) if rows.dtype.kind in "fc" else rows


def magnitude(rows):
    """Is 0 for what is not finite."""
    return np.where(np.isfinite(rows), np.abs(rows.astype(np.result_type(rows, np.float64))), 0)


def movement(rows, others):
    """Returns the most that each element differs in other runs. That is infinite if one of those is not finite."""
    with np.errstate(invalid="ignore"):
        gaps = np.abs(np.array(others, np.result_type(rows, np.float64)) - rows)
    return np.where(np.isfinite(rows), np.where(np.isnan(gaps), np.inf, gaps).max(axis=0), 0)


def nearby(sizes, reach):
    """Raises each size to the largest within so many elements, as one may be small by chance."""
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(sizes.ravel(), reach), 2 * reach + 1)
    return windows.max(axis=1).reshape(sizes.shape)


def spread(rows, others, reach=REACH):
    """Returns the movement around each output, but none for one that is 0 in every run."""
    moves = movement(rows, others)
    return np.where((moves > 0) | (rows != 0), nearby(moves, reach), 0)


def level(rows):
    """Returns the size of the outputs around each one."""
    return nearby(magnitude(rows), LEVEL_REACH)


def terms(rows, others):
    """Returns the size of what each output is made of, which a relative tolerance is taken of.

    Where terms cancel that is more than the output, as its movement in the runs on `rounded` inputs shows. But a loop
    may move by far more than any of its terms would, so the stream's level bounds it.
    """
    shown = np.minimum(spread(rows, others) / ROUNDING, MARGIN * level(rows))
    sizes = np.where(rows != 0, nearby(magnitude(rows), REACH), 0)
    return np.maximum(sizes, np.minimum(shown, sizes.max(initial=0)))


def lax(rows, bound, share):
    """Returns which bounds are more than a share of the stream's level. Those of subnormal numbers do not count."""
    return bound > np.maximum(share * level(rows), SMALLEST)


def assert_within(actual, expected, bound):
    """Checks the count, and each element that is due to be finite against its own bound."""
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
