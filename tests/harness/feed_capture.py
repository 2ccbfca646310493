"""The source and the sink of a test's flowgraph. To a twin they are stock blocks."""

import itertools
import math
import time
from collections import namedtuple

import numpy as np
import pmt
from gnuradio import gr

Tag = namedtuple("Tag", "offset key value source", defaults=[False])


def _port(item_bytes):
    return [(np.uint8, (item_bytes,))]


def _to_pmt(value):
    return value if isinstance(value, pmt.pmt_base) else pmt.to_pmt(value)


def _to_python(value):
    """A PMT that holds a C++ object stays as it is."""
    return value if pmt.is_any(value) else pmt.to_python(value)


class Feed(gr.sync_block):
    """Sends the rows of an array, one an item, and then ends the stream.

    It waits at item `gate` until that is raised or opened. With `pieces` it sends those sizes in a cycle, and pauses
    after each, so that its reader gets them one by one.
    """

    def __init__(self, items, tags=(), gate=math.inf, pieces=None):
        item_bytes = items.itemsize * math.prod(items.shape[1:])
        super().__init__("feed", None, _port(item_bytes))
        self.set_blkd_input_timer_value(1)
        self.gate, self.sent = gate, 0
        self._items = np.frombuffer(items.tobytes(), np.uint8).reshape(-1, item_bytes)
        self._tags = tags
        self._sizes = itertools.cycle([size for piece in pieces for size in (piece, 0)] if pieces else [math.inf])

    def open(self):
        self.gate = math.inf

    def rewind(self):
        self.sent = 0

    def work(self, _, outputs):
        if self.sent == len(self._items) and self.gate > self.sent:
            return -1
        count = min(len(outputs[0]), len(self._items) - self.sent, self.gate - self.sent, next(self._sizes))
        outputs[0][:count] = self._items[self.sent : self.sent + count]
        for tag in self._tags:
            if 0 <= tag.offset - self.sent < count:
                # The scheduler's count restarts at each unlock(), and `sent` does not.
                offset = self.nitems_written(0) + tag.offset - self.sent
                self.add_item_tag(0, offset, *map(_to_pmt, tag[1:]))
        self.sent += count
        return count


class Capture(gr.sync_block):
    """Keeps the items and tags that reach it. While `stalled` it takes nothing.

    With `late_tags` it also keeps tags that were added after their items had passed, as some stock blocks' are.
    It adds `plus` to each sample.
    """

    def __init__(self, dtype, item_bytes, stalled=False, late_tags=False, plus=0):
        super().__init__("capture", _port(item_bytes), None)
        self.stalled, self.count = stalled, 0
        self._dtype, self._width, self._late_tags = dtype, item_bytes // np.dtype(dtype).itemsize, late_tags
        self._pieces, self._tags, self._plus = [], {}, dtype(plus)

    @property
    def samples(self):
        """The items so far: a row each if they are vectors."""
        elements = np.frombuffer(b"".join(self._pieces), self._dtype) + self._plus
        return elements if self._width == 1 else elements.reshape(-1, self._width)

    @property
    def tags(self):
        """The tags so far, in order. Their offsets count through restarts, as `samples` does."""
        return sorted(itertools.chain(*self._tags.values()), key=lambda tag: (tag.offset, repr(tag)))

    def work(self, inputs, _):
        if self.stalled:
            time.sleep(0.002)
            return 0
        self._keep_tags(self.nitems_read(0), self.nitems_read(0) + len(inputs[0]))
        self._pieces.append(inputs[0].tobytes())
        self.count += len(inputs[0])
        return len(inputs[0])

    def stop(self):
        if self._late_tags:
            self._keep_tags(0, self.nitems_read(0))
        return True

    def _keep_tags(self, first, end):
        found = {}
        for tag in self.get_tags_in_range(0, first, end):
            offset = tag.offset + self.count - self.nitems_read(0)
            found.setdefault(offset, []).append(Tag(offset, *map(_to_python, (tag.key, tag.value, tag.srcid))))
        self._tags.update(found)
