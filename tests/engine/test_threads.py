"""Go's threads and Python's share one process."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from gnuradio import gocuda

from harness import python, slow


def test_one_thread_alone_may_wake_late():
    """That is sysmon, Go's monitor thread. The threads that it starts must not inherit its timer slack."""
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
    assert slacks.count(5_000_000) == 1


@pytest.mark.parametrize("seconds", [5, slow(30)])
def test_stopping_the_world_never_stalls_a_call(pytestconfig, tmp_path, seconds):
    """Without the heartbeat in capi/threads.go, the program stalls within seconds, and dies of its alarm."""
    gocuda.stats()
    library = Path(re.search(r"/.*/libgocuda\.so$", Path("/proc/self/maps").read_text(), re.MULTILINE)[0])
    root, program = pytestconfig.rootpath, tmp_path / "stall"
    link = [library, f"-Wl,-rpath,{library.parent}", "-pthread"]
    subprocess.run(["cc", "-I", root / "capi", root / "tests/capi/stall.c", *link, "-o", program], check=True)
    subprocess.run([program, str(seconds)], env={**os.environ, "GOGC": "1"}, check=True, timeout=120)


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
