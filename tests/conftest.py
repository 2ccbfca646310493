"""In every test, ghost items are NaN, a fault fails the test, and no flowgraph outlives it."""

import faulthandler
import fcntl
import gc
import os
import sys

import pytest

pytest.register_assert_rewrite("harness")

from gnuradio import gocuda  # noqa: E402

from harness import graph, modes  # noqa: E402

# Flowgraphs have deadlines of their own. These end the process, for a hang that holds Python's lock.
TEST_SECONDS = 600
EXIT_SECONDS = 60
TERMINAL = pytest.StashKey[int]()

# Under auto, the twins of most tests would stay on the CPU.
os.environ["GOCUDA_DEVICE"] = gocuda.stats()["device"]
collect_ignore = [] if gocuda.stats()["device"].startswith("cuda") else ["gpu"]


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help="take every variant through every check, and add slow cases")


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: runs only with --all")
    config.stash[TERMINAL] = os.dup(sys.__stderr__.fileno())


def pytest_unconfigure(config):
    faulthandler.dump_traceback_later(EXIT_SECONDS, exit=True, file=config.stash[TERMINAL])


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--all"):
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("slow")])
        items[:] = [item for item in items if not item.get_closest_marker("slow")]


@pytest.fixture(autouse=True)
def _guard(pytestconfig, monkeypatch):
    faulthandler.dump_traceback_later(TEST_SECONDS, exit=True, file=pytestconfig.stash[TERMINAL])
    monkeypatch.setenv("GOCUDA_DEBUG", "poison")
    known = len(gocuda.errors())
    graph.expected_faults.clear()
    yield
    graph.end_all()
    faulthandler.cancel_dump_traceback_later()
    assert gocuda.errors()[known:] == graph.expected_faults


@pytest.fixture
def many_buffers():
    """Runs such tests one at a time across processes: a buffer takes two of Linux's 4096 shared memory segments."""
    with open(__file__) as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield
        graph.end_all()
        gc.collect()


@pytest.fixture
def room_for(request):
    """Takes many_buffers if a test's case has so many streams that it needs that."""

    def make_room(streams):
        if streams >= 64:
            request.getfixturevalue("many_buffers")

    return make_room


@pytest.fixture
def recorded(tmp_path):
    """Writes an array to a file, and returns the file's name."""

    def record(items, name="in"):
        items.tofile(tmp_path / name)
        return str(tmp_path / name)

    return record


@pytest.fixture
def serial_loops():
    """Keeps loops from running across time, so that no stream depends on its batches."""
    with modes.debug("serial"):
        yield


@pytest.fixture(params=["native", "wide"])
def each_layout(request):
    """Runs a test with the device's own kernels, and again with those that are laid out for a GPU."""
    with modes.debug("wide") if request.param == "wide" else modes.debug():
        yield
