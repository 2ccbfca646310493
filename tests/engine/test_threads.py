"""Go's threads and Python's share one process."""

import os
from pathlib import Path

import pytest
from gnuradio import gocuda

from harness import python


def test_one_thread_alone_may_wake_late():
    """That is Go's sysmon thread. The threads that it starts must not inherit its timer slack."""
    gocuda.stats()
    if not Path("/proc/self/timerslack_ns").exists():
        pytest.skip("this kernel does not show a thread's slack")
    slacks = []
    for thread in os.listdir("/proc/self/task"):
        try:
            slacks.append(int(Path(f"/proc/{thread}/timerslack_ns").read_text()))
        except (FileNotFoundError, ProcessLookupError):
            pass  # it has ended since
        except PermissionError as error:
            pytest.skip(f"cannot read another thread's slack: {error}")
    assert slacks.count(1_000_000) == 1


def test_go_never_sleeps_for_long():
    """Its next timer is all that ends a stall in stopping the world."""
    script = """
        import os, re, time
        def wakes():
            texts = [open(f"/proc/self/task/{thread}/status").read() for thread in os.listdir("/proc/self/task")]
            return sum(int(re.search(r"\\bvoluntary_ctxt_switches:\\s*(\\d+)", text)[1]) for text in texts)
        gocuda.stats()
        time.sleep(0.5)
        before = wakes()
        time.sleep(1)
        print(wakes() - before)
    """
    assert int(python(script, GOCUDA_DEVICE="cpu").split()[-1]) >= 10


def test_the_process_exits_while_daemon_threads_call_a_twin():
    """Companion's function probe is such a thread."""
    script = """
        import threading
        probe, polling = gocuda.probe_signal_f(), threading.Semaphore(0)
        def poll():
            while True:
                probe.level()
                polling.release()
        for _ in range(4):
            threading.Thread(target=poll, daemon=True).start()
        for _ in range(100):
            polling.acquire()
        print("leaving")
    """
    assert python(script).endswith("leaving\n")
