"""Keeps what each code was made with, for as long as it lives."""

from collections.abc import Container, Iterable
from typing import Any
from weakref import WeakKeyDictionary

from gnuradio import fec

from .. import stock

_recorded: WeakKeyDictionary[Any, dict[str, Any]] = WeakKeyDictionary()


def record(code: Any, kind: str, **parameters: Any) -> Any:
    """Returns stock's code object, which twins then take. The kind and its parameters are engine/blocks/fec's."""
    lists = {name: list(it) for name, it in parameters.items() if isinstance(it, Iterable) and not isinstance(it, str)}
    _recorded[code] = {"kind": kind} | parameters | lists
    return code


def made(name: str, kind: str, arguments: dict[str, Any], unused: Container[str] = ()) -> Any:
    """Makes the code of a stock class, and records it with the same arguments, less those that are unused."""
    code = stock.find(name).make(**arguments)
    return record(code, kind, **{key: value for key, value in arguments.items() if key not in unused})


def arguments_of(code: Any, role: str, block: str, parameter: str) -> dict[str, Any]:
    """Returns what was recorded of an "encoder" or a "decoder", or raises TypeError in the name of a block."""
    if not isinstance(code, getattr(fec, f"generic_{role}")) or code not in _recorded:
        wanted = f"a maker of gocuda's, such as gocuda.cc_{role}.make"
        raise TypeError(f"gocuda.{block}: {parameter} must come from {wanted}, got {code!r:.80}")
    return dict(_recorded[code])
