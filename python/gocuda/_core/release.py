"""Tells releases of GNU Radio apart, where their blocks' defaults differ."""

import re

from gnuradio import gr


def before(version: str) -> bool:
    """Returns whether the running GNU Radio is older than a version such as "3.10.7"."""
    running, other = ([int(number) for number in re.findall(r"\d+", text)[:3]] for text in (gr.version(), version))
    return running < other
