"""GPU twins of GNU Radio's blocks: the same names, arguments and samples, in one flat namespace."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ._generated import *  # noqa: F403
    from ._namespace import *  # noqa: F403
    from .codes import *  # noqa: F403
    from .hier import *  # noqa: F403
else:

    def __getattr__(name: str) -> Any:
        """Imports on first use, so that a program which makes no twin does not wait for their classes."""
        if name in ("codes", "hier", "stock"):
            return importlib.import_module(f"{__name__}.{name}")
        if name in ("enable", "NoTwinError"):
            return getattr(importlib.import_module(f"{__name__}._swap.swapper"), name)
        if name == "__all__" or not name.startswith("_"):
            namespace = importlib.import_module(f"{__name__}._namespace")
            if name == "__all__" or name in namespace.__all__:
                return globals().setdefault(name, getattr(namespace, name))
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*__getattr__("__all__"), *globals()} - {"importlib", "TYPE_CHECKING", "Any"})
