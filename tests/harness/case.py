"""Declares the cases that compare twins with stock."""

import fnmatch
import importlib
import operator
import re
from collections import namedtuple
from dataclasses import dataclass

import numpy as np
import pytest
from gnuradio.gocuda import stock

from . import checks
from .compare import Tolerance
from .signals import resolve

Types = namedtuple("Types", "input output taps")
LETTERS = dict(b=np.uint8, s=np.int16, i=np.int32, f=np.float32, c=np.complex64, d=np.float64, z=np.complex128)


@dataclass(frozen=True)
class Case:
    """One block with its arguments and its input. `twin.follows_stock` explains the fields."""

    name: str
    types: Types
    arguments: dict
    inputs: int
    outputs: int
    signal: object
    items: int | None
    refuses: dict
    tolerance: Tolerance
    like: object
    gauges: tuple
    tag_source: object
    controls: dict

    def make(self, namespace, **replaced):
        arguments = {name: resolve(value, self.types) for name, value in self.arguments.items()}
        block, arguments = operator.attrgetter(self.name)(namespace), {**arguments, **replaced}
        # A few stock constructors take no keywords.
        return block(*arguments.values()) if ", arg0: " in str(block.__init__.__doc__) else block(**arguments)

    def make_to_run(self, namespace):
        """Like `make`, but puts the case's `like` in place of a stock block whose stream is wrong."""
        return self.like(self.make(namespace)) if self.like and namespace is stock.namespace else self.make(namespace)


class twin:
    """Names the twins of all stock blocks that match a pattern, and gives their constructor's keywords.

        test_fir_filter = twin("fir_filter_???", decimation=3, taps=taps(31)).follows_stock(
            changes=[call("set_taps", taps(31, seed=2))], refuses={"decimation": 0}
        )

    An argument that is a function is called with the variant's Types, as `taps(31)` and `constant()` are.
    """

    def __init__(self, pattern, /, **arguments):
        self._names, self._arguments = stock_names(pattern), arguments

    def follows_stock(
        self,
        signal=None,
        *,
        items=None,
        types=None,
        inputs=1,
        controls=None,
        outputs=1,
        changes=(),
        refuses=None,
        lead=None,
        brief=False,
        like=None,
        gauges=(),
        tag_source="feed",
        only=None,
        rtol=None,
        atol=0,
        why="",
    ):
        """Returns a test that takes each variant through everything in checks.py. Assign it to a test's name.

        signal: the elements for every input, or a function of the Types that returns them. The default is noise.
        items: how much noise each input gets, or how many items are taken from a source.
        types: stock's letters for input, output and taps, if the name does not end in them.
        inputs, outputs: how many streams to connect.
        controls: by port, an array of any type for an input that takes it in place of the signal.
        changes: each a `call` or a `message`, which is applied in mid-stream in a run of its own.
        refuses: for some keywords, a value that must raise ValueError.
        lead: the suffix of the variant that gets every check without --all. The default is the first.
        brief: without --all, the lead too gets only checks.FIRST. It suits a family's further cases.
        like: where stock's stream is wrong, a function from the stock block to one that gives the right stream.
        gauges: the getters of state that depends on the samples, such as a phase. They get the samples' tolerance.
        only: the one check to make.
        tag_source: the srcid of the input's tags.
        rtol, atol, why: the Tolerance.
        """
        leader = next(name for name in self._names if name.endswith(lead or ""))
        tolerance, rows = Tolerance(rtol, atol, why), []
        for name in self._names:
            variant = types_of(types or re.search(r"_v?([bsifcdz]{1,3})$", name)[1])
            ports, against = (inputs, outputs), (tolerance, like, gauges, tag_source, controls or {})
            case = Case(name, variant, self._arguments, *ports, signal, items, refuses or {}, *against)
            for label, check in [(only.__name__, only)] if only else checks.for_case(case, changes):
                quick = check in checks.FIRST or (name == leader and not brief and not checks.only_with_all(label))
                rows.append(pytest.param(case, check, id=f"{name}-{label}", marks=() if quick else pytest.mark.slow))

        @pytest.mark.parametrize(("case", "check"), rows)
        def test(case, check):
            check(case)

        test.twins, test.cases = self._names, [row.values[0] for row in rows]
        test.checked = {row.id for row in rows}
        return test

    def has_stocks_interface(self, **options):
        """Like `follows_stock` with only the interface check, for a block whose streams have tests of their own."""
        return self.follows_stock(only=checks.interface, **options)


def types_of(letters):
    """Returns the Types of a suffix such as ccf. A shorter suffix repeats its last letter."""
    return Types(*(LETTERS[letter] for letter in letters.ljust(3, letters[-1])))


def stock_names(pattern):
    """Returns the names of the stock blocks that match a pattern, from the first module that has any."""
    for module in stock.MODULES:
        if names := fnmatch.filter(dir(importlib.import_module(f"gnuradio.{module}")), pattern):
            return names
    raise LookupError(f"no stock block matches {pattern}")
