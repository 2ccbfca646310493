"""Reads and writes sparse matrices over GF(2) in MacKay's alist format."""

import codecs
import os
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

MAX_BYTES = 64 << 20
# Stock's code objects hold their matrices densely, and eliminate them.
MAX_ENTRIES = 1 << 28
MAX_SIDE = 1 << 16

Lists = tuple[tuple[int, ...], ...]


class Matrix(NamedTuple):
    """Each row lists the columns of its ones, in order and from 0."""

    columns: int
    rows: Lists

    def transposed(self) -> "Matrix":
        lists: list[list[int]] = [[] for _ in range(self.columns)]
        for number, row in enumerate(self.rows):
            for column in row:
                lists[column].append(number)
        return Matrix(len(self.rows), tuple(map(tuple, lists)))


class AlistError(Exception):
    """What is wrong with a file, as it follows the file's name."""


class DamagedError(AlistError):
    """A file on which stock's readers would go outside their memory."""


def read(path: str | os.PathLike[str]) -> Matrix:
    """Reads a file however it is spaced. Zeros may fill up its lists, those of the rows may be left out, and
    text may follow.
    """
    try:
        with open(path, "rb") as file:
            data = file.read(MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        raise AlistError(f"cannot be read: {getattr(error, 'strerror', error)}") from None
    if len(data) > MAX_BYTES:
        raise AlistError(f"has over {MAX_BYTES >> 20} MiB")
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    numbers, stray = _numbers(data.decode("utf-16" if wide else "utf-8-sig", "replace"))
    try:
        return _matrix(numbers)
    except DamagedError:
        if stray:
            raise DamagedError(f"has {stray}, where a count or an index belongs") from None
        raise


def text(matrix: Matrix) -> str:
    """Returns the plainest form of a file, which is all that stock's readers take."""
    sides = matrix.transposed().rows, matrix.rows
    weights = [[len(ones) for ones in side] for side in sides]
    lists = ([place + 1 for place in ones] for side in sides for ones in side)
    lines = [map(len, sides), map(max, weights), *weights, *lists]
    return "".join(" ".join(map(str, line)) + "\n" for line in lines)


def _numbers(content: str) -> tuple[list[int], str | None]:
    """Returns the numbers before the first other word, and what and where that is."""
    numbers: list[int] = []
    for number, line in enumerate(content.replace("\x1a", " ").splitlines(), 1):
        for word in line.partition("#")[0].split():
            if not (word.isascii() and word.isdigit() and len(word) < 10):
                return numbers, f"{word!r:.40} in line {number}"
            numbers.append(int(word))
    return numbers, None


def _matrix(numbers: list[int]) -> Matrix:
    if len(numbers) < 4:
        raise DamagedError("ends before its sizes do")
    columns, rows = numbers[:2]
    weights = numbers[4 : 4 + columns + rows]
    if not columns or not rows or len(weights) < columns + rows:
        raise DamagedError(f"has {columns} columns and {rows} rows, but the weights of {len(weights)}")
    if max(columns, rows) > MAX_SIDE or columns * rows > MAX_ENTRIES:
        limits = f"each must be at most {MAX_SIDE}, and their product at most {MAX_ENTRIES}"
        raise AlistError(f"has {columns} columns and {rows} rows, but {limits}")
    places, ones = [place - 1 for place in numbers[4 + columns + rows :] if place], sum(weights[:columns])
    if len(places) not in (ones, sum(weights)):
        cause = "it may be cut short, or count from 0"
        error = DamagedError if len(places) < sum(weights) else AlistError
        raise error(f"has {len(places)} indices above 0, but its weights add up to {sum(weights)}: {cause}")
    matrix = Matrix(rows, _lists("column", places, weights[:columns], rows)).transposed()
    if len(places) > ones:
        for number, row in enumerate(_lists("row", places[ones:], weights[columns:], columns)):
            if row != matrix.rows[number]:
                raise AlistError(f"has a list for row {number + 1} that those of the columns contradict")
    return matrix


def _lists(side: str, places: Sequence[int], weights: Sequence[int], length: int) -> Lists:
    lists = tuple(tuple(sorted(places[start:end])) for start, end in pairwise(accumulate(weights, initial=0)))
    for number, ones in enumerate(lists, 1):
        if ones and ones[-1] >= length:
            raise DamagedError(f"has the index {ones[-1] + 1} in {side} {number}, which has only {length} entries")
        if len(set(ones)) < len(ones):
            raise AlistError(f"has an index twice in {side} {number}")
    return lists
