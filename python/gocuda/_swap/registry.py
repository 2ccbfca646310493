"""The twins, and the stock blocks that they stand in for."""

import importlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from types import ModuleType
from typing import Any

from .._core.loader import PACKAGE

TYPE_SUFFIX = re.compile(r"_v?[bcdfis]{1,3}$")


@dataclass(frozen=True)
class Pair:
    """A twin under one of its names, such as ``add_vff`` or ``pfb.arb_resampler_ccf``, and stock's counterpart."""

    name: str
    twin: Any
    stock: Any

    def names(self) -> set[str]:
        """Returns the names that ``keep`` takes for it: its own and its family's, with and without stock's module."""
        paths = [vars(it)["stock"] for it in getattr(self.twin, "__mro__", [self.twin]) if "stock" in vars(it)]
        names = {self.name, *paths, *(path.partition(".")[2] for path in paths)}
        return names | {TYPE_SUFFIX.sub("", name) for name in names}


def pairs() -> list[Pair]:
    """Returns a pair for each name of each twin that the installed GNU Radio has a counterpart for.

    A twin is a class or function of the package, or of a module in its ``__all__``, whose ``stock`` says where under
    ``gnuradio`` that counterpart is.
    """
    return list(_pairs_in(importlib.import_module(PACKAGE), ""))


def _pairs_in(namespace: ModuleType, prefix: str) -> Iterator[Pair]:
    for name in getattr(namespace, "__all__", vars(namespace)):
        twin = getattr(namespace, name)
        if isinstance(twin, ModuleType) and not prefix:
            yield from _pairs_in(twin, f"{name}.")
        elif isinstance(getattr(twin, "stock", None), str):
            path, _, own_name = twin.stock.rpartition(".")
            module = vars(importlib.import_module(f"gnuradio.{path}"))
            if stock := module.get(name, module.get(own_name)):
                yield Pair(prefix + name, twin, stock)
