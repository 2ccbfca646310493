"""Nothing that public.txt lists disappears or changes. What it does not list yet passes."""

import ctypes
import re

from gnuradio import gocuda

import public


def test_all_that_is_promised_is_there():
    assert sorted(public.promised() - public.present()) == []


def test_the_library_exports_every_c_function():
    gocuda.stats()
    functions = re.findall(r"(gocuda_\w+)\(", "\n".join(line for line in public.promised() if line.startswith("c ")))
    assert "gocuda_block_new" in functions
    library = ctypes.CDLL("libgocuda.so")  # by its soname, so the one that is loaded
    assert [name for name in functions if not hasattr(library, name)] == []


def test_a_changed_default_and_a_lost_method_are_noticed(monkeypatch):
    before = public.present()
    monkeypatch.setattr(gocuda.dc_blocker_ff.__init__, "__defaults__", (False,))
    monkeypatch.delattr(gocuda.multiply_const_ff, "set_k")
    assert before - public.present() >= {
        "python gocuda.dc_blocker_ff(D, long_form=True, *, device=None)",
        "python gocuda.multiply_const_ff.set_k(k)",
    }
