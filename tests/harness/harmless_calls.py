"""Calls that must leave a twin's streams as they are, whenever they come: getters, and setters that change nothing."""

import contextlib
import functools
import random
import re
import threading
import time

from gnuradio import gocuda

from . import interface
from .signals import resolve

# These take no argument, and change or print something.
ACTIONS = {"clear", "close", "create_taps", "do_update", "print_taps", "reset", "rewind", "update_gains"}
ACTIONS |= {"sample", "sample_unbiased"}
# In stock too, these setters are not harmless.
RESTARTS = re.compile(
    r".*\.set_(phase|mu|omega|last_state)$|agc.*set_gain|(costas|fll|pll|.*receiver).*set_frequency"  # they set state
    r"|.*_equalizer|msk_timing.*set_sps"  # so do these
    r"|iir_filter|rms_|pfb_synth.*set_taps|fll.*set_(filter_size|rolloff|samples)|symbol_sync.*set_sps"  # they clear it
    r"|.*set_header_format"  # a new format has a count of its own
    r"|keep_one|logpwrfft.*set_(decimation|sample_rate)"  # they count from the start again
    r"|ctcss.*set_frequency|correctiq_auto"  # they listen from the start again
    r"|freq_xlating"  # they tag the change
    r"|phase_shift|fastnoise_source_c.set_amplitude"  # their getters have another scale
)


def harmless_calls(block, case):
    """Returns a twin's harmless calls by name. A setter gets the constructor's argument, or its getter's value."""
    own = [cls for cls in type(block).__mro__ if cls.__module__.startswith(gocuda.__name__)]
    names = sorted({name for cls in own for name in vars(cls) if name[0] != "_" and callable(getattr(cls, name))})
    takes = {name: [parameter for parameter, _ in interface.parameters(getattr(block, name))] for name in names}
    getters = {name: getattr(block, name) for name in names if not takes[name] and name not in ACTIONS}
    setters = {}
    for name in (name for name in names if name.startswith("set_") and not RESTARTS.match(f"{case.name}.{name}")):
        getter = getters.get(name[4:]) or getters.get(f"get_{name[4:]}")
        # corr_est's setter takes the filter's taps, and its constructor the word.
        if case.arguments.keys() >= set(takes[name]) and name != "set_symbols":
            values = [resolve(case.arguments[parameter], case.types) for parameter in takes[name]]
        elif getter and len(takes[name]) == 1:
            values = [getter()]
        else:
            continue
        setters[name] = functools.partial(getattr(block, name), *values)
    return getters | setters


@contextlib.contextmanager
def calling_meanwhile(calls):
    """Has another thread make the calls in random order, and then fails if one of them raised or hung."""
    done, raised, chance = threading.Event(), [], random.Random(0)

    def keep_calling():
        try:
            while calls and not done.is_set():
                chance.choice(calls)()
                time.sleep(chance.choice([0, 0, 1e-4, 1e-3]))
        except Exception as error:
            raised.append(error)

    thread = threading.Thread(target=keep_calling, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join(30)
    assert not thread.is_alive(), "a getter or a setter hung"
    assert not raised, f"a getter or a setter raised {raised[0]!r}"
