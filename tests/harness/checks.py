"""What every twin must show. Each check takes a Case, and gets its expected values from the live stock block."""

import functools
import importlib
import inspect
import math

import numpy as np
import pytest
from gnuradio import gocuda, gr
from gnuradio.gocuda import stock

from . import events, locality, references
from . import interface as reading
from .case_graph import CaseGraph
from .changes import await_messages
from .compare import assert_close, assert_same
from .graph import until
from .modes import debug

STOCK = stock.namespace


def interface(case):
    """Attributes, signatures, getters and ports are stock's, setters take their getters' values, and a bad argument is
    named.
    """
    ours, theirs = case.make(gocuda), case.make(STOCK)
    module, _, name = type(ours).stock.rpartition(".")
    assert getattr(importlib.import_module(f"gnuradio.{module}"), name) is stock.find(case.name)
    assert inspect.signature(type(ours)).parameters["device"].kind is inspect.Parameter.KEYWORD_ONLY

    assert reading.lacking(ours, theirs) == []
    _assert_takes(type(ours), stock.find(case.name))
    for method in reading.methods(theirs):
        _assert_takes(getattr(ours, method), getattr(theirs, method))
    _assert_reads(_readings(ours, theirs), _readings(theirs, theirs))
    assert reading.ports(ours) == reading.ports(theirs)
    if isinstance(theirs, gr.gr_python.block):
        assert ours.history() == theirs.history()
        # Until it is connected, stock's interleave divides by its 0 inputs.
        if theirs.fixed_rate() and case.name != "interleave":
            assert reading.counts(ours) == reading.counts(theirs)
    reading.assert_restores(functools.partial(case.make, gocuda))

    for keyword in (keyword for keyword, value in case.arguments.items() if not isinstance(value, str)):
        with pytest.raises(TypeError, match=rf"^gocuda\.{case.name}: .*{keyword}.* got 'text'"):
            case.make(gocuda, **{keyword: "text"})
    for keyword, value in case.refuses.items():
        with pytest.raises(ValueError, match=rf"^gocuda\.{case.name}: .*{keyword}.* got "):
            case.make(gocuda, **{keyword: value})


def samples(case):
    """Counts, samples and tags are stock's."""
    expected = CaseGraph(case, STOCK).run()
    assert all(capture.samples.any() for capture in expected.captures), "the case must give something to compare"
    assert_same(CaseGraph(case, gocuda).run(), expected, case.tolerance)


def wide(case):
    """The streams are stock's with the kernels that are laid out for a GPU."""
    with debug("wide"):
        samples(case)


def chunks(case):
    """The streams are stock's when the input comes in uneven pieces, in calls of an odd size, and item by item."""
    expected = CaseGraph(case, STOCK).run()
    assert_same(CaseGraph(case, gocuda, pieces=[1, 2, 1, 3, 7, 64, 5, 257, 1021, 4099]).run(), expected, case.tolerance)
    assert_same(_limited(CaseGraph(case, gocuda), 61).run(), expected, case.tolerance)
    singly = _limited(CaseGraph(case, gocuda, items=150), 1).run()
    assert_same(singly, CaseGraph(case, STOCK, items=150).run(), case.tolerance.for_parts_of(expected))


def short(case):
    """The streams are stock's for an input of no items, of one, and of a few."""
    tolerance = case.tolerance.for_parts_of(CaseGraph(case, STOCK).run())
    for items in 0, 1, 11:
        assert_same(CaseGraph(case, gocuda, items=items).run(), CaseGraph(case, STOCK, items=items).run(), tolerance)


def fused(case):
    """The streams are stock's between other twins, fused or not, and only the flowgraph's ends are transferred."""
    expected = CaseGraph(case, STOCK, neighbours=True).run()
    for flags in [], ["nofuse"]:
        with debug(*flags):
            actual = CaseGraph(case, gocuda, neighbours=True).run()
        assert_same(actual, expected, case.tolerance)
        assert actual.counted("bytes_up") <= actual.input_bytes
        if case.inputs:
            assert actual.counted("bytes_down") == sum(capture.samples.nbytes for capture in actual.captures)


def rerun(case):
    """A second run() starts from the state that stock keeps, and from no other."""
    assert_same(CaseGraph(case, gocuda).run().run_again(), CaseGraph(case, STOCK).run().run_again(), case.tolerance)


def changed(case, change):
    """A setter or message acts at the same item as in stock, alone and between twins, and the getters then agree."""
    for neighbours in False, True:
        expected, their_answer = _run_changed(case, STOCK, change, neighbours)
        actual, our_answer = _run_changed(case, gocuda, change, neighbours)
        assert_same(actual, expected, case.tolerance)
        for name in case.gauges:
            if name in ("get_phase", "phase"):  # a twin need not count whole turns
                our_answer[name] -= round((our_answer[name] - their_answer[name]) / math.tau) * math.tau
            assert_close([our_answer[name]], [their_answer.pop(name)], case.tolerance.for_parts_of(expected))
        _assert_reads(our_answer, their_answer)


def local(case, event):
    """Through zeros, a burst or a NaN, each output is as exact as the samples that it comes from allow."""
    locality.assert_local(case, event)


FIRST = interface, samples


def for_case(case, changes):
    """Returns each check that applies, with its name."""
    # How far a source has run when its reader ends is a matter of timing.
    checks = [*FIRST, wide, chunks, short, fused, *([rerun] if case.inputs else [])]
    return [
        *((check.__name__, check) for check in checks),
        *((change.__name__, functools.partial(changed, change=change)) for change in changes),
        *locality_checks(case),
    ]


def locality_checks(case):
    """Returns the `local` checks with their names, or none if each output depends on one input alone."""
    found = events.for_type(case.types.input) if references.has_memory(case) else []
    return [(f"local_{event.__name__}", functools.partial(local, event=event)) for event in found]


def only_with_all(label):
    return label in ("local_fade", "local_infinity")


def _run_changed(case, namespace, change, neighbours):
    """Applies a change half way through the input. A source has no gate before it, and is changed before it starts."""
    graph, model = CaseGraph(case, namespace, neighbours=neighbours, gate=0), case.make(STOCK)
    if not case.inputs:
        answer = {"returned": change(graph.block, case.types), **_readings(graph.block, model)}
        return graph.run(), answer
    half = min(graph.lengths) // 2
    counts = [capture.count for capture in CaseGraph(case, STOCK, items=half).run().captures]
    for feed in graph.feeds:
        feed.gate = half
    graph.start()
    until(lambda: all(capture.count >= count for capture, count in zip(graph.captures, counts, strict=True)))
    returned = change(graph.block, case.types)
    await_messages(graph.block)
    return graph.finish(), {"returned": returned, **_readings(graph.block, model)}


def _limited(graph, items):
    """Limits the output items of each call, for the block or for the blocks that a hier block has as attributes."""
    hier = isinstance(graph.block, gr.hier_block2)
    for block in vars(graph.block).values() if hier else [graph.block]:
        if hasattr(block, "set_max_noutput_items"):
            block.set_max_noutput_items(items * block.output_multiple())
    return graph


def _assert_takes(ours, theirs):
    """A twin may take further arguments, with defaults, because another release of stock does."""
    actual, expected = reading.parameters(ours), reading.parameters(theirs)
    if expected and expected[0][0] == "arg0":  # pybind11 numbers the arguments that have no keyword
        actual = [(f"arg{i}", default) for i, (_, default) in enumerate(actual)]
    assert actual[: len(expected)] == expected
    assert all(default is not reading.REQUIRED for _, default in actual[len(expected) :])


def _readings(block, stock_block):
    return {name: getattr(block, name)() for name in reading.getters(stock_block)}


def _assert_reads(actual, expected):
    for name, value in expected.items():
        assert type(actual[name]) is type(value), name
        ragged = isinstance(value, list) and len({np.shape(row) for row in value}) > 1
        if not ragged and np.asarray(value).dtype.kind in "fc":
            assert_close(np.atleast_1d(actual[name]), np.atleast_1d(value))
        else:
            assert actual[name] == value, name
