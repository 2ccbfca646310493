"""Proxies: classes and functions that take the place of stock's, and decide at each call what to make."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, partial, wraps
from types import ModuleType, SimpleNamespace
from typing import Any

# Returns the block, given the proxy or subclass that was called, a function that makes the stock block, and the
# call's arguments.
Maker = Callable[[Any, Callable[[], Any], tuple[Any, ...], dict[str, Any]], Any]

Witness = Callable[[Any], None]

_paused: ContextVar[Witness | None] = ContextVar("paused", default=None)
_stock_of: dict[Any, Any] = {}


@contextmanager
def paused(witness: Witness = lambda block: None) -> Iterator[None]:
    """Within it, on this thread, every proxy makes its stock block, and shows that to `witness`."""
    token = _paused.set(witness)
    try:
        yield
    finally:
        _paused.reset(token)


def proxy(stock: Any, make: Maker, twin: Callable[[], Any] = lambda: None) -> Any:
    """Returns a proxy for the class or function `stock`, whose calls go to `make`.

    isinstance also accepts the class that `twin` returns.
    """

    def call(called: Any, plain: Any, args: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        make_stock = partial(plain, *args, **keywords)
        if (witness := _paused.get()) is None:
            return make(called, make_stock, args, keywords)
        witness(block := make_stock())
        return block

    if isinstance(stock, type):
        made = _subclass(stock, call, twin)
    else:
        made = wraps(stock)(lambda *args, **keywords: call(made, stock, args, keywords))
    _stock_of[made] = stock
    return made


def _subclass(stock: type, call: Callable[..., Any], twin: Callable[[], Any]) -> Any:
    """Returns a subclass whose calls, and its own subclasses', go to `call`. Stock's and twins count as its own."""
    base: Any = type(stock)

    class ProxyType(base):
        def __call__(cls, /, *args: Any, **keywords: Any) -> Any:
            return call(cls, stock if cls is made else super().__call__, args, keywords)

        def __instancecheck__(cls, instance: Any) -> bool:
            return cls.__subclasscheck__(type(instance))

        def __subclasscheck__(cls, other: type) -> bool:
            if cls is not made:
                return type.__subclasscheck__(cls, other)
            return issubclass(other, stock) or twin() in other.__mro__

    made: Any = ProxyType(stock.__name__, (stock,), {"__module__": stock.__module__, "__doc__": stock.__doc__})
    return made


def is_proxy(called: Any) -> bool:
    return called in _stock_of


def all_stock(found: Any) -> Any:
    """Returns a version of a stock class, function or module that makes no twin, not even inside a hier block."""
    if not _stock_of:
        return found
    if isinstance(found, ModuleType):  # such as filter.pfb
        members = vars(found).items()
        return SimpleNamespace(**{name: all_stock(it) if isinstance(it, type) else it for name, it in members})
    if not callable(found):
        return found
    found = _stock_of.get(found, found)
    written_in_python = type(found) is type
    return _pausing(found) if written_in_python else found


@cache
def _pausing(stock: type) -> Any:
    """Returns a proxy that pauses all others while the constructor of a stock hier block runs."""

    def make(cls: type, make_stock: Callable[[], Any], args: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        with paused():
            return make_stock()

    return proxy(stock, make)
