"""Twins that take a constellation or a header's format. A program may modify that, so each start checks it."""

from typing import Any, ClassVar

from .._core import loader
from .._core.twin import Twin, pack


class Following(Twin):
    """Turns such an object, or one that holds a constellation, into hidden parameters."""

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
    def _watched(cls, held: Any) -> Any:
        """Returns the part of the object that can change, or None."""
        return held

    def _translate(self, arguments: dict[str, Any]) -> dict[str, Any]:
        return self._read(self._name, self._kept | arguments) if self._holder in arguments else {}

    def _set(self, **arguments: Any) -> None:
        super()._set(**arguments)
        if self._holder in arguments:
            self._follower.see()


class _Follower:
    """The callback for a changed object. It holds no reference to the twin, which its block may outlive."""

    def __init__(self, twin: Following) -> None:
        self._kind, self._name, self._kept = type(twin), twin._name, twin._kept
        self._watch = loader.native().Watch(twin._engine, self)
        self.see()
        _followers.difference_update([other for other in _followers.copy() if other._watch.expired()])
        _followers.add(self)

    def see(self) -> None:
        """Records the object's present state as the one that the engine has."""
        self._watch.see(self._kind._watched(self._kept[self._kind._holder]))

    def __call__(self) -> None:
        self._watch.set(pack(self._name, self._kind._read(self._name, self._kept)))
        self.see()


# Keeps them alive, since a native block holds no reference to its callback.
_followers: set[_Follower] = set()
