"""The C interface answers a caller's mistakes with errors, and does not crash."""

import os
import sys
from pathlib import Path

import pytest

from harness import slow
from harness.capi_fuzzer import call, library, new_block, new_values
from harness.process import python, run_in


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


def test_a_result_may_replace_any_bytes():
    # Go's collector ends the process when it sees this address, as it does for a stale one of its own heap.
    script = """
        import threading
        from ctypes import byref, c_size_t, c_void_p
        from harness.capi_fuzzer import call, library, new_block

        def litter():
            while threading.main_thread().is_alive():
                gocuda.stats()

        block = new_block()
        threading.Thread(target=litter).start()
        for _ in range(5000):
            pairs, text = c_void_p(0xDEADDEADDEADDEAD), c_void_p(0xDEADDEADDEADDEAD)
            assert call("block_get", block, b"phase_inc", byref(pairs), byref(c_size_t())) is None
            assert call("device", b"cpu", byref(text)) is None
            library.gocuda_free(pairs)
            library.gocuda_free(text)
    """
    python(script, GOGC=0, PYTHONPATH=os.pathsep.join(sys.path))


@pytest.mark.parametrize("calls", [2000, slow(200_000)])
def test_random_calls(calls):
    assert "survived" in run_in(Path(__file__).parents[1], sys.executable, "-m", "harness.capi_fuzzer", str(calls))
