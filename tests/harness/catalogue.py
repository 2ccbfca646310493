"""Finds what the tests in blocks/ declare."""

import functools
import runpy
from pathlib import Path


@functools.cache
def tests():
    """Returns the test functions that list the twins which they cover."""
    modules = [runpy.run_path(str(path)) for path in sorted(Path(__file__).parents[1].glob("blocks/test_*.py"))]
    return [
        test
        for module in modules
        for name, test in module.items()
        if name.startswith("test_") and hasattr(test, "twins")
    ]


def cases():
    """Returns, for each test that `twin` has made, a case for each variant."""
    return [list({case.name: case for case in test.cases}.values()) for test in tests() if hasattr(test, "cases")]
