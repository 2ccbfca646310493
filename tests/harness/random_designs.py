"""Seeded flowgraphs of twins and stock blocks, and the streams that they must give.

Each stream is worked out by running its block alone, on whole arrays: from stock, unless block_pool.py says otherwise.
"""

import random
import re
import zlib
from dataclasses import dataclass, field, replace

import numpy as np
from gnuradio import blocks, gocuda, gr
from gnuradio.gocuda import stock

from . import block_pool, bounds, events, references
from .case import Types
from .case_graph import ELEMENTS, frames, takes_packets
from .compare import ROUNDING, outlined
from .feed_capture import Tag
from .graph import Graph
from .modes import debug
from .signals import noise, resolve

DEVICES = [None] * 10 + ["stock", "stock", "cpu", "cpu:1"]
# An OpenCL driver for the CPU takes seconds over a kernel, so few flowgraphs have OpenCL, and those are small.
OPENCL_SHARE, OPENCL_BLOCKS = 0.01, 5
LONGEST, UNEVEN = 120_000, 100
EVENTS = [None] * 5 + [events.burst, events.burst, events.fade, events.nan]
# How many perturbed copies each stream has, and the radius in elements of the running maximum over its bounds.
RUNS, RADIUS = 2, 12
# Some cases obey the tags of this key.
OBEYED = "input 0"


@dataclass(eq=False)
class Stream:
    """The expected items as rows, and in `disturbed` copies with the rounding errors that upstream blocks may make.

    After its rows a stream ends, or waits for ever, or, from a source, goes on. `events` are those of its feeds.
    """

    rows: np.ndarray
    tags: list
    disturbed: list
    ends: bool
    goes_on: bool = False
    events: frozenset = frozenset()
    allowance: block_pool.Allowance = block_pool.USUAL

    @property
    def exact(self):
        return all(rows is self.rows for rows in self.disturbed)

    def bound(self):
        """Returns how far each element may be off."""
        return bounds.MARGIN * bounds.spread(self.rows, self.disturbed, RADIUS)

    def is_sharp(self):
        """Returns whether its bounds are within its allowance: all by the peak, and most by the level around them."""
        bound, share, peak = self.bound(), self.allowance.share, bounds.magnitude(self.rows).max()
        lax = bounds.lax(self.rows, bound, bounds.MARGIN * share)
        if self.rows.dtype.kind in "iu":
            lax &= bound > bounds.MARGIN
        return bound.max() < share * peak and peak < 1e12 and lax.mean() < 0.1


@dataclass(eq=False)
class Node:
    case: object
    inputs: list
    device: str | None  # "stock", or a twin's
    call: int | None
    hier: bool
    tapped: bool
    outputs: list = field(default_factory=list)

    @property
    def quits(self):
        """Whether it may finish, or stop reading, before its inputs end."""
        joins = len(set(self.inputs)) > 1 and any(stream.ends for stream in self.inputs)
        return joins or self.case.name == "head" or block_pool.uneven(self.case)


@dataclass
class Design:
    nodes: list
    flags: list
    pieces: list | None
    meddled: bool = False  # whether getters and setters are called while it runs

    def streams(self):
        return list(dict.fromkeys(stream for node in self.nodes for stream in node.inputs + node.outputs))

    def watched(self):
        """Returns the streams that go to captures, with their writers."""
        read = {stream for node in self.nodes for stream in node.inputs}
        return {stream: node for node in self.nodes for stream in node.outputs if node.tapped or stream not in read}

    def determined(self):
        """Returns whether timing cannot matter. A block that quits cuts short all that share its input."""
        watched = self.watched()
        for node in (node for node in self.nodes if node.quits):
            before, streams = [node], set(node.inputs)
            for other in self.nodes[::-1]:
                if streams.intersection(other.outputs):
                    before.append(other)
                    streams.update(other.inputs + other.outputs)
            shared = any(streams.intersection(other.inputs) for other in self.nodes if other not in before)
            if shared or streams.intersection(watched):
                return False
        return not any(stream.goes_on for stream in watched)

    def __str__(self):
        names = {}
        for number, stream in enumerate(self.streams()):
            notes = ["ends"] * stream.ends + sorted(event.__name__ for event in stream.events)
            names[stream] = f"#{number}({', '.join([f'{stream.rows.dtype}{list(stream.rows.shape)}', *notes])})"
        lines = [f"flags={self.flags} pieces={self.pieces} meddled={self.meddled}"]
        for node in self.nodes:
            inputs, outputs = (" ".join(map(names.get, side)) for side in (node.inputs, node.outputs))
            plain = {name: value for name, value in node.case.arguments.items() if isinstance(value, int | float)}
            how = f"device={node.device} call={node.call}{' hier' * node.hier}{' tapped' * node.tapped}"
            lines.append(f"{inputs} > {node.case.name} {plain} {how} > {outputs}")
        return "\n".join(lines)


class Designer:
    """Grows a design, a block at a time."""

    def __init__(self, seed, devices=DEVICES):
        self.chance = chance = random.Random(seed)
        flags = chance.choice([[], ["rewrite"], ["norewrite"], ["wide", "rewrite"], ["nofuse"]])
        self.made = Design([], flags, chance.choice([None, [1, 700, 3, 4099]]))
        self.devices, self.ending = devices, chance.random() < 0.3

    def add(self, case, fresh=False):
        """Adds a block, on streams that there are or on fresh ones, and returns whether it fitted."""
        count = len(self.made.nodes)
        case, inputs = (case, self._fresh(case)) if fresh else self._old(case)
        fitted = inputs is not None and self._add(case, inputs)
        if fitted and any(stream.goes_on for stream in self.made.nodes[-1].outputs):
            (stream,) = self.made.nodes[-1].outputs
            self.made.nodes[-1].tapped = False
            head = block_pool.case("head", "b", sizeof_stream_item=1, nitems=len(stream.rows))
            fitted = self._add(_fitted(head, stream), [stream])
        if not fitted:
            del self.made.nodes[count:]
        return fitted

    def _add(self, case, inputs):
        chance, device = self.chance, self.chance.choice(self.devices)
        if device == "stock" and not _stock_serves(case, inputs):
            device = None
        device = "cpu" if block_pool.only_on_cpu(case) else device
        node = Node(
            case, inputs, device, chance.choice([None, None, 61, 1000]), *(chance.random() < p for p in (0.1, 0.15))
        )
        self.made.nodes.append(node)
        if not self.made.determined():
            return False
        if case.outputs:
            node.outputs = _outputs(node, self.made.flags, chance.choice([300, 5000, ELEMENTS]))
        return node.outputs is not None

    def _old(self, case):
        """Chooses inputs among the existing streams, most often the latest."""
        chance, streams = self.chance, [stream for stream in self.made.streams() if not stream.goes_on]
        fit = [stream for stream in streams if case.inputs and case.signal is None and _takes(case, stream)]
        if not fit or case.controls:
            return case, None
        first = chance.choice(fit[-2:] if chance.random() < 0.6 else fit)
        case, (count, width) = _fitted(case, first), first.rows.shape
        alike = [s for s in fit if s.rows[0].nbytes == first.rows[0].nbytes and s.rows.dtype == first.rows.dtype]
        alike = [stream for stream in alike if abs(len(stream.rows) - count) < UNEVEN / width]
        inputs = [first]
        while len(inputs) < case.inputs:
            new = block_pool.uneven(case) or chance.random() < 0.2
            inputs.append(self._feed(case, count, width) if new else chance.choice(alike))
        chance.shuffle(inputs)
        return case, inputs

    def _fresh(self, case):
        """Half of the feeds pass through a twin, so that a block which needs a signal of its own has links too."""
        width = _width(case) if case.inputs else 1
        count = max(self.chance.choice([300, 5000, 20_000]) // width, 67)
        inputs = [self._feed(_on_port(case, port, count), count, width) for port in range(case.inputs)]
        for port, stream in enumerate(inputs):
            if case.signal is not None and self.chance.random() < 0.5:
                if not self._add(_fitted(block_pool.case("copy", "b", itemsize=1), stream), [stream]):
                    return None
                (inputs[port],) = self.made.nodes[-1].outputs
        return inputs

    def _feed(self, case, count, width):
        chance = self.chance
        if case.signal is None:
            rows = noise((count, width), case.types.input, seed=chance.randrange(1 << 30))
        else:
            rows = np.asarray(resolve(case.signal, case.types), case.types.input).reshape(-1, width)
        event = chance.choice(EVENTS)
        met = frozenset([event] if event in events.for_type(rows.dtype) and _bears(case, event) else [])
        rows = event(rows) if met else rows
        marks = [0, *chance.sample(range(len(rows)), 4)]
        tags = [Tag(offset, "mark", chance.randrange(1000)) for offset in marks]
        tags += [Tag(chance.randrange(len(rows)), OBEYED, -2) for _ in range(2)]
        tags += frames(case, len(rows))
        return Stream(rows, unsigned(tags), [rows] * RUNS, self.ending or block_pool.flushes(case), events=met)


def design(seed, first=None, most=30, devices=DEVICES):
    """Returns a flowgraph of about 2 to 30 blocks. Unless one is given, the families take turns to start it."""
    designer, families = Designer(seed, devices), block_pool.families()
    chance, nodes = designer.chance, designer.made.nodes
    if devices is DEVICES and chance.random() < OPENCL_SHARE:
        designer.devices, most = ["opencl"] * 5 + [None], OPENCL_BLOCKS
    size = round(2 * (most / 2) ** chance.random())
    family = first or families[seed % len(families)]
    any(designer.add(chance.choice(family), fresh=True) for _ in range(5))
    while len(nodes) < size:
        designer.add(chance.choice(chance.choice(families)), fresh=not nodes or chance.random() < 0.03)
    return designer.made


def _on_port(case, port, count):
    """Returns a case whose signal and types are those of one input."""
    if (control := case.controls.get(port)) is None:
        return case
    return replace(case, signal=np.resize(control, count), types=Types(*[control.dtype.type] * 3))


def _own(case):
    return block_pool.own_reference(case) or case.arguments.get("oversample_rate", 1) != 1


def _stock_serves(case, inputs):
    """Beside a longer input, the scheduler keeps back the items of a stock block that do not fill a SIMD register."""
    level = len({len(stream.rows) for stream in inputs}) < 2
    wrong = case.like or _own(case) or _closed_form(case, inputs)
    return level and case.outputs and not (wrong or block_pool.only_as_twin(case))


def _closed_form(case, inputs):
    """Returns the closed form that replaces stock as the reference for impaired inputs, if there is one."""
    impaired = block_pool.keeps_roundings(case) or any(stream.events for stream in inputs)
    return impaired and references.closed_form(case)


def _bears(case, event):
    """Returns whether there is a reference for an input with this event. No integer is right for a NaN."""
    holds = np.dtype(case.types.output).kind in "fc" and not block_pool.only_small(case)
    return not references.excuse(case, event) and (event is not events.nan or holds)


_widths = {}


def _width(case):
    """Returns the elements in an input item."""
    key = case.name, case.types, repr([value for value in case.arguments.values() if isinstance(value, int)])
    if key not in _widths:
        size = case.make(gocuda, device="cpu").input_signature().sizeof_stream_item(0)
        _widths[key] = size // np.dtype(case.types.input).itemsize
    return _widths[key]


def _fitted(case, stream):
    """Returns a case with the item size or the vector length of a stream, if it has a free one."""
    free = list(case.arguments.keys() & {*block_pool.ITEM_SIZES, "vlen", "vlen_out"})
    if len(free) != 1 or case.name.startswith(("vector_to", "burst")):
        return case
    if free == ["vlen"]:
        return replace(case, arguments={**case.arguments, "vlen": stream.rows.shape[1]})
    types = Types(*[stream.rows.dtype.type] * 3)
    return replace(case, types=types, arguments={**case.arguments, free[0]: stream.rows[0].nbytes})


def _takes(case, stream):
    case = _fitted(case, stream)
    if stream.rows.dtype != case.types.input or stream.rows.shape[1] != _width(case):
        return False
    if takes_packets(case) and not _is_tagged(stream):
        return False
    if block_pool.flushes(case) and not stream.ends:
        return False
    if block_pool.only_small(case) and bounds.magnitude(stream.rows).max() >= block_pool.SMALL:
        return False
    if not all(_bears(case, event) for event in stream.events):
        return False
    # An error of 1 in an integer may change all its bits, and is large in a byte.
    given, gives = stream.rows.dtype, np.dtype(case.types.output)
    smooth = gives.kind in "fc" or (given.kind in "fc" and gives.itemsize > 1) or block_pool.moves(case)
    return stream.exact or (smooth and not block_pool.decides(case))


def _is_tagged(stream):
    """Returns whether a stream is packets, one after another, and has no other length tag."""
    end = 0
    for tag in (tag for tag in stream.tags if tag.key == "frame"):
        if tag.offset != end:
            return False
        end += tag.value
    return end >= len(stream.rows)


def _contradict(tags):
    """Returns whether an item has two values to obey. The last one holds, and `unsigned` forgets which that is."""
    orders = {(tag.offset, tag.value) for tag in tags if tag.key == OBEYED}
    return len(orders) > len(dict(orders))


def unsigned(tags):
    """Returns tags in order, without the aliases of blocks and codes, which differ from one flowgraph to the next."""
    plain = (Tag(tag.offset, re.sub(r"(?<=^cc_decoder)\d+", "", tag.key), outlined(tag).value) for tag in tags)
    return sorted(plain, key=lambda tag: (tag.offset, repr(tag)))


def _alone(node, flags, arrays, items):
    """Returns the rows and the tags of each output. A source gives `items`."""
    case, graph = node.case, Graph(late_tags=not _own(node.case))
    block = case.make(gocuda, device=node.device) if _own(case) else case.make_to_run(stock.namespace)
    count = None if block_pool.uneven(case) else min(map(len, arrays), default=0)
    for port, (rows, stream) in enumerate(zip(arrays, node.inputs, strict=True)):
        tags = [tag._replace(source=case.tag_source) for tag in stream.tags]
        graph.row(graph.feed(rows[:count], tags=tags), (block, port))
    for port in range(case.outputs):
        size = block.output_signature().sizeof_stream_item(port)
        if block_pool.only_as_twin(case) and not isinstance(block, gr.hier_block2):
            # A buffer forgets a late tag once that is a buffer's length behind.
            block.set_min_output_buffer(port, LONGEST * np.dtype(case.types.output).itemsize // size)
        limit = [] if arrays else [blocks.head(size, items)]
        graph.capture((block, port), *limit, dtype=case.types.output)
    with debug(*flags, "nofuse", *["serial"] * bool(block_pool.times_symbols(case))):
        graph.run().release()
    if form := _closed_form(case, node.inputs):
        return [(form(*arrays), unsigned(graph.captures[0].tags))]
    return [(c.samples.reshape(c.count, -1) if c.count else c.samples, unsigned(c.tags)) for c in graph.captures]


def _outputs(node, flags, items):
    """Returns what a block must give, or None if that is too little, too much, or too sensitive to rounding."""
    case, inputs, outputs = node.case, node.inputs, []
    exact, met = all(stream.exact for stream in inputs), frozenset().union(*(stream.events for stream in inputs))
    allowance = max([block_pool.allowance(case), *(stream.allowance for stream in inputs)])
    true = _alone(node, flags, [stream.rows for stream in inputs], items)

    def given(arrays):
        same = all(rows is stream.rows for rows, stream in zip(arrays, inputs, strict=True))
        return true if same else _alone(node, flags, arrays, items)

    near = [given([_as_rounded_by(case, stream, run) for stream in inputs]) for run in range(RUNS)]
    mended = given([_without_nan(stream.rows) for stream in inputs])
    for (rows, tags), (whole, _), *others in zip(true, mended, *near, strict=True):
        if len(rows) < 30 or rows.size > LONGEST or len(tags) > 2000 or len(whole) != len(rows) or _contradict(tags):
            return None
        if block_pool.has_lower_floor(case) and not _closed_form(case, inputs) and (rows < block_pool.FLOOR).any():
            return None
        if any((len(other), other_tags) != (len(rows), tags) for other, other_tags in others):
            return None
        disturbed = [other for other, _ in others]
        if not block_pool.moves(case) and (rows.dtype.kind in "fc" or case.tolerance.atol or not exact):
            error, biased = _own_error(node, rows, disturbed), _truncates(case)
            # The error may be just what the inputs' errors give, and must not cancel that in every run.
            disturbed = [_disturb(it, error * (1 - run / 64), run, biased) for run, it in enumerate(disturbed)]
            if block_pool.reads_chords(case):
                disturbed[-1] = (others[-1][0] + error * np.exp(1j * np.angle(rows))).astype(rows.dtype)
        goes_on = not inputs and len(rows) == items
        ends = len(rows) == case.arguments.get("nitems") or not inputs or _runs_dry(node)
        outputs.append(stream := Stream(rows, tags, disturbed, ends, goes_on, met, allowance))
        if not (_shows_each_nan(stream, whole) and (stream.exact or stream.is_sharp())):
            return None
    return outputs


def _without_nan(rows):
    spoilt = np.isnan(rows)
    return np.where(spoilt, -3 * bounds.magnitude(rows).max(), rows).astype(rows.dtype) if spoilt.any() else rows


def _shows_each_nan(stream, whole):
    """Returns whether only a feed's NaN spoils a stream, and what that leaves finite is as with a number in its place.

    Stock spoils more than a twin may, and a number that it makes of a NaN depends on its place in a SIMD register.
    """
    if not np.isfinite(whole).all() or np.isinf(stream.rows).any():
        return False
    return np.isfinite(stream.rows).mean() > 0.3 and (bounds.movement(stream.rows, [whole]) <= stream.bound()).all()


def _own_error(node, rows, others):
    """Returns what a block may add to the error of each output. A source keeps its level."""
    case, tolerance = node.case, node.case.tolerance
    growth = len(node.inputs[0].rows) / (case.items or ELEMENTS) if block_pool.drifts(case) else 1
    if not node.inputs:
        return tolerance.bound(rows * 1.0, rows.dtype.kind in "iu")
    terms = np.maximum(bounds.terms(rows, others), block_pool.rounds_as_one(case))
    rounding = max(growth, 1) * (tolerance.rtol or ROUNDING) * terms + np.where(terms > 0, tolerance.atol, 0)
    return rounding + references.seam_error(case)


def _as_rounded_by(case, stream, run):
    """A block may round its input, which matters to a large phase, or where terms cancel."""
    rows = stream.disturbed[run]
    if block_pool.moves(case) and rows.dtype.kind in "fc" and not stream.exact:
        # An element whose errors cancelled in each run is bounded by its neighbours', from which the block may part it.
        still = bounds.movement(stream.rows, stream.disturbed) == 0
        return _disturb(rows, still * np.nan_to_num(stream.bound() / bounds.MARGIN, posinf=0), run)
    if rows.dtype.kind in "iu" or block_pool.moves(case) or (_own(case) and block_pool.decides(case)):
        return rows
    if np.dtype(case.types.output).kind in "iu" and not case.tolerance.atol:
        return rows
    if block_pool.integrates(case) and not stream.exact:
        return stream.rows + np.abs(rows - stream.rows)
    return _disturb(rows, ROUNDING * bounds.magnitude(rows), run)


def _runs_dry(node):
    """Returns whether a block surely comes to the end of an input."""
    shortest = 0 if block_pool.uneven(node.case) else min(len(stream.rows) for stream in node.inputs)
    return all(stream.ends for stream in node.inputs if len(stream.rows) == shortest or not shortest)


def _truncates(case):
    """An older VOLK truncates floats where a twin rounds. That error is a bias, which an average keeps."""
    return case.inputs and np.dtype(case.types.input).kind in "fc"


def _disturb(rows, by, run, biased=False):
    """Perturbs each element by `by`. The rows seed the signs, so that one block's errors do not undo another's."""
    seed = zlib.crc32(rows.tobytes()), run
    if rows.dtype.kind in "fc":
        return bounds.moved(rows, by, seed)
    limits, signs = np.iinfo(rows.dtype), np.sign(rows if run and biased else noise(rows.shape, float, seed))
    return (rows + np.rint(np.maximum(by, 1)) * signs).clip(limits.min, limits.max).astype(rows.dtype)
