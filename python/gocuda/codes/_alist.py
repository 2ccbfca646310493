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


def read(path: str | os.PathLike[str]) -> Matrix:
    """Reads a file however it is spaced. Zeros may fill up its lists, and those of the rows may be left out."""
    try:
        with open(path, "rb") as file:
            data = file.read(MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        raise AlistError(f"cannot be read: {getattr(error, 'strerror', error)}") from None
    if len(data) > MAX_BYTES:
        raise AlistError(f"has over {MAX_BYTES >> 20} MiB")
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return _matrix(_numbers(data.decode("utf-16" if wide else "utf-8-sig", "replace")))


def text(matrix: Matrix) -> str:
    """Returns the plainest form of a file, which is all that stock's readers take."""
    sides = matrix.transposed().rows, matrix.rows
    weights = [[len(ones) for ones in side] for side in sides]
    lists = ([place + 1 for place in ones] for side in sides for ones in side)
    lines = [map(len, sides), map(max, weights), *weights, *lists]
    return "".join(" ".join(map(str, line)) + "\n" for line in lines)


def _numbers(content: str) -> list[int]:
    numbers = []
    for number, line in enumerate(content.removesuffix("\x1a").splitlines(), 1):
        for word in line.partition("#")[0].split():
            if not (word.isascii() and word.isdigit() and len(word) < 10):
                raise AlistError(f"has {word!r:.40} in line {number}, where a count or an index belongs")
            numbers.append(int(word))
    return numbers


def _matrix(numbers: list[int]) -> Matrix:
    if len(numbers) < 4:
        raise AlistError("ends before its sizes do")
    columns, rows = numbers[:2]
    if not (0 < columns <= MAX_SIDE and 0 < rows <= MAX_SIDE and columns * rows <= MAX_ENTRIES):
        limits = f"each must be from 1 to {MAX_SIDE}, and their product at most {MAX_ENTRIES}"
        raise AlistError(f"has {columns} columns and {rows} rows, but {limits}")
    weights = numbers[4 : 4 + columns + rows]
    if len(weights) < columns + rows:
        raise AlistError(f"ends before the weights of its {columns} columns and {rows} rows do")
    places, ones = [place - 1 for place in numbers[4 + columns + rows :] if place], sum(weights[:columns])
    if len(places) not in (ones, sum(weights)):
        cause = "it may be cut short, or count from 0"
        raise AlistError(f"has {len(places)} indices above 0, but its weights add up to {sum(weights)}: {cause}")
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
            raise AlistError(f"has the index {ones[-1] + 1} in {side} {number}, which has only {length} entries")
        if len(set(ones)) < len(ones):
            raise AlistError(f"has an index twice in {side} {number}")
    return lists
