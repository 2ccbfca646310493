"""The blocks that hold a file."""

from typing import Any

import pmt

from .._core import loader
from .._core.twin import Twin


class _File(Twin):
    def close(self) -> None:
        self._set(close=True)

    def _try_set(self, **arguments: Any) -> bool:
        try:
            self._set(**arguments)
        except (ValueError, RuntimeError) as error:
            loader.warn(str(error))
            return False
        return True


class Source(_File):
    def seek(self, seek_point: int, whence: int) -> bool:
        """Goes to an item, and returns whether there is one. With ``os.SEEK_END`` it counts backwards."""
        return self._try_set(seek_point=seek_point, whence=whence)

    def set_begin_tag(self, val: Any) -> None:
        """Sets the key of a tag on the first item of each pass, whose value counts the passes. PMT_NIL means none."""
        if not isinstance(val, pmt.pmt_base) or not (pmt.is_null(val) or pmt.is_symbol(val)):
            raise self._wrong_type("val", "a PMT symbol or PMT_NIL", val)
        self._set(begin_tag="" if pmt.is_null(val) else pmt.symbol_to_string(val))


class Sink(_File):
    """Adds stock's methods that control deferred opening and buffering. The twin has neither."""

    def do_update(self) -> None:
        """Has no effect, since ``open`` and ``close`` act at once."""

    def set_unbuffered(self, unbuffered: bool) -> None:
        """Has no effect, since the twin is never buffered."""
