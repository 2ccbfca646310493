"""Finds what the tests in blocks/ declare."""

import functools
import runpy
from pathlib import Path

from . import checks


@functools.cache
def tests():
    """Returns those that name the twins which they cover."""
    modules = [runpy.run_path(str(path)) for path in sorted(Path(__file__).parents[1].glob("blocks/test_*.py"))]
    return [
        test
        for module in modules
        for name, test in module.items()
        if name.startswith("test_") and hasattr(test, "twins")
    ]


def cases():
    """Returns, for each test, the cases whose samples it compares with stock's."""
    marks = [
        mark for test in tests() for mark in getattr(test, "pytestmark", []) if mark.args[:1] == (("case", "check"),)
    ]
    found = [[row.values[0] for row in mark.args[1] if row.values[1] is checks.samples] for mark in marks]
    return [family for family in found if family]
