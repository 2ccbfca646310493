"""What it means for two streams to agree."""

from dataclasses import dataclass

import numpy as np

ROUNDING = 1e-6


@dataclass(frozen=True)
class Tolerance:
    """The greatest error on any sample: `rtol` of the expected stream's peak, plus `atol`.

    Without them, floats agree to a few roundings of a float32, and integers exactly. With them, `why` is required.
    """

    rtol: float | None = None
    atol: float = 0
    why: str = ""

    def __post_init__(self):
        if (self.rtol or self.atol) and not self.why:
            raise ValueError("a loosened tolerance must say why")

    def bound(self, expected, exact):
        rtol = self.rtol if self.rtol is not None else 0 if exact else ROUNDING
        return self.atol + rtol * np.abs(expected[np.isfinite(expected)]).max(initial=0)

    def for_parts_of(self, graph):
        """Returns the tolerance for a short piece of a flowgraph's streams, whose own peak may be tiny."""
        bounds = [self.bound(c.samples.astype(complex), c.samples.dtype.kind in "iu") for c in graph.captures]
        return Tolerance(rtol=0, atol=max(bounds, default=0), why="it is that of the whole stream")


TIGHT = Tolerance()


def summing(count):
    """Returns the tolerance for a sum of `count` products."""
    return Tolerance(rtol=1e-7 * max(10, count**0.5), why="the rounding of a float32 sum grows with its length")


def assert_close(actual, expected, tolerance=TIGHT):
    """Checks the count, that the same samples are NaN or infinite, and the error on all others."""
    __tracebackhide__ = True
    actual, expected = np.asarray(actual), np.asarray(expected)
    assert actual.shape == expected.shape, f"got {actual.shape} items, expected {expected.shape}"
    expected = expected.astype(np.result_type(expected, np.float64))
    bound = tolerance.bound(expected, exact=actual.dtype.kind in "iu")
    with np.errstate(invalid="ignore"):
        error = np.abs(actual - expected)
    wrong = np.argwhere(~((error <= bound) | (actual == expected) | (np.isnan(actual) & np.isnan(expected))))
    if len(wrong):
        first = tuple(wrong[0])
        raise AssertionError(
            f"{len(wrong)} of {actual.size} samples, from {wrong[0]} to {wrong[-1]}, are off by more than {bound:.3g} "
            f"(at most {error.max():.3g}); the first is {actual[first]}, expected {expected[first]}"
        )


def assert_same(actual, expected, tolerance=TIGHT):
    """Checks that two flowgraphs' captures got the same counts, samples and tags."""
    __tracebackhide__ = True
    for ours, theirs in zip(actual.captures, expected.captures, strict=True):
        assert_close(ours.samples, theirs.samples, tolerance)
        assert _tags(ours, actual) == _tags(theirs, expected)
        for our_tag, their_tag in zip(ours.tags, theirs.tags, strict=True):
            if isinstance(our_tag.value, np.ndarray):
                assert_close(our_tag.value, their_tag.value, tolerance)


def outlined(tag):
    """Returns a tag that holds a vector's type and length in place of that, whose elements may be rounded."""
    return tag._replace(value=f"{tag.value.dtype}[{len(tag.value)}]") if isinstance(tag.value, np.ndarray) else tag


def _tags(capture, graph):
    """Aliases differ from one flowgraph to the next, so a tag's srcid is replaced by its block's index."""
    places = {
        signature: f"block {place}"
        for place, block in enumerate(graph.blocks)
        for signature in (block.alias(), f"{block.name()}{block.to_basic_block().unique_id()}")
    }
    return [outlined(tag)._replace(source=places.get(tag.source, tag.source)) for tag in capture.tags]
