"""Twins that read their constellation again at a start, if it has changed."""

from typing import Any, ClassVar

from .. import _loader
from .._twin import Twin, pack


class Following(Twin):
    """Turns an object that is or holds a constellation into hidden parameters."""

    _holder: ClassVar[str]
    """The parameter that is the object."""

    def __init__(self, device: str | None, /, **arguments: Any) -> None:
        super().__init__(device, **arguments)
        self._follower = _Follower(self)

    @classmethod
    def _read(cls, twin: str, arguments: dict[str, Any]) -> dict[str, Any]:
        """Returns the hidden parameters that follow from the object, which is among the arguments."""
        raise NotImplementedError

    @classmethod
    def _constellation(cls, held: Any) -> Any:
        """Returns the constellation in the object, or None."""
        return held

    def _translate(self, arguments: dict[str, Any]) -> dict[str, Any]:
        return self._read(self._name, self._kept | arguments) if self._holder in arguments else {}

    def _set(self, **arguments: Any) -> None:
        super()._set(**arguments)
        if self._holder in arguments:
            self._follower.see()


class _Follower:
    """Holds neither the twin nor its block, since a flowgraph may keep the block alone."""

    def __init__(self, twin: Following) -> None:
        self._kind, self._name, self._kept = type(twin), twin._name, twin._kept
        self._watch = _loader.native().Watch(twin._engine, self)
        self.see()
        _followers.difference_update([other for other in _followers.copy() if other._watch.expired()])
        _followers.add(self)

    def see(self) -> None:
        """Takes the constellation, as it is now, for the one that the engine has."""
        self._watch.see(self._kind._constellation(self._kept[self._kind._holder]))

    def __call__(self) -> None:
        self._watch.set(pack(self._name, self._kind._read(self._name, self._kept)))
        self.see()


# The native blocks only borrow them.
_followers: set[_Follower] = set()
