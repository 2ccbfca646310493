"""Twins whose stock block has a second constructor."""

from functools import wraps
from typing import Any

from .._core.twin import Twin


class Overloaded(Twin):
    """Turns a call of stock's second constructor into one of its first, which is the generated signature."""

    def __init_subclass__(cls) -> None:
        if "stock" not in vars(cls):
            return
        first = cls.__init__

        @wraps(first)
        def either(self: Twin, /, *args: Any, device: str | None = None, **keywords: Any) -> None:
            if cls._is_second(args, keywords):
                args, keywords = (), cls._from_second(*args, **keywords)
            first(self, *args, **keywords, device=device)

        setattr(cls, "__init__", either)  # noqa: B010, as mypy forbids assigning to a method

    @staticmethod
    def _is_second(args: tuple[Any, ...], keywords: dict[str, Any]) -> bool:
        raise NotImplementedError

    @staticmethod
    def _from_second(*args: Any, **keywords: Any) -> dict[str, Any]:
        """Takes the second constructor's arguments, and returns the first's."""
        raise NotImplementedError
