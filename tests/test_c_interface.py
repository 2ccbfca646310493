"""A C caller's mistakes get errors."""

import sys
from pathlib import Path

import pytest

from harness import slow
from harness.careless import call, library, new_block, new_values
from harness.process import run_in


def test_a_freed_handle_never_stands_for_a_later_block():
    freed, values = new_block(), new_values()
    library.gocuda_block_free(freed)
    later = [new_block() for _ in range(100)]
    assert "freed" in call("block_set", freed, values)
    library.gocuda_values_free(freed)
    for block in later:
        assert call("block_set", block, values) is None
        library.gocuda_block_free(block)
    library.gocuda_values_free(values)


@pytest.mark.parametrize("calls", [2000, slow(200_000)])
def test_random_calls(calls):
    assert "survived" in run_in(Path(__file__).parent, sys.executable, "-m", "harness.careless", str(calls))
