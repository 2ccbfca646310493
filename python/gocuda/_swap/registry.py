"""The twins, and the stock blocks that they stand in for."""

import importlib
import re
from collections.abc import Callable
from functools import reduce
from typing import Any, NamedTuple

from .._core.loader import PACKAGE
from .twin_index import STOCK_PATHS

TYPE_SUFFIX = re.compile(r"_v?[bcdfis]{1,3}$")


class Pair(NamedTuple):
    """A twin under one of its names, such as ``add_vff`` or ``pfb.arb_resampler_ccf``, and stock's counterpart."""

    name: str
    path: str
    """Where under ``gnuradio`` the counterpart is."""
    stock: Any

    @property
    def twin(self) -> Any:
        """The twin's class. The first use imports them all."""
        return reduce(getattr, self.name.split("."), importlib.import_module(PACKAGE))

    def names(self) -> set[str]:
        """Returns the names that ``keep`` takes for it: its own and its family's, with and without stock's module."""
        paths = [vars(it)["stock"] for it in getattr(self.twin, "__mro__", [self.twin]) if "stock" in vars(it)]
        names = {self.name, *paths, *(path.partition(".")[2] for path in paths)}
        return names | {TYPE_SUFFIX.sub("", name) for name in names}


def pairs(wanted: Callable[[str], bool] = lambda module: True) -> list[Pair]:
    """Returns a pair for each name of each twin that the installed GNU Radio has a counterpart for, by its module."""
    found = []
    for name, path in STOCK_PATHS.items():
        place, _, own_name = path.rpartition(".")
        if not wanted(f"gnuradio.{place}"):
            continue
        try:
            module = vars(importlib.import_module(f"gnuradio.{place}"))
        except ModuleNotFoundError:  # GNU Radio may be built without dtv
            continue
        if stock := module.get(name.rpartition(".")[2], module.get(own_name)):
            found.append(Pair(name, path, stock))
    return found
