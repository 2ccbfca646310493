"""Keeps GNU Radio's log off standard output, where a program may write samples."""

import os
import sys

LOG_FILE = "GR_CONF_LOG_LOG_FILE"


def open_off_stdout() -> None:
    """Imports GNU Radio, which opens its log. If its settings send that to standard output, it goes to standard error.

    Only GNU Radio can read its settings, so the log opens on standard error before they are known. If they turn out to
    want it elsewhere, a new interpreter takes over.
    """
    if LOG_FILE in os.environ:
        return
    os.environ[LOG_FILE] = "stderr"
    from gnuradio import gr

    del os.environ[LOG_FILE]
    wanted, level = (gr.prefs().get_string("LOG", key, "") for key in ("log_file", "log_level"))
    if wanted == "stdout":
        os.environ[LOG_FILE] = "stderr"
    elif wanted != "stderr" and (wanted or level):  # Without either setting, nothing is logged.
        os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], os.environ | {LOG_FILE: wanted})
