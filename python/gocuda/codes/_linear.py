"""Linear codes over GF(2), as the engine takes them."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from ._alist import Matrix


class LinearCode(NamedTuple):
    """A code's parity checks, and the columns that carry its information bits."""

    checks: Matrix
    information: tuple[int, ...]
    generator: tuple[int, ...]
    """For each column, the information bits whose sum it is: 32 to a word, lowest first. All first words come first."""

    def encoder_parameters(self) -> dict[str, Any]:
        return {"word_bits": len(self.information), "generator": self.generator}

    def decoder_parameters(self) -> dict[str, Any]:
        return {
            "word_symbols": self.checks.columns,
            "check_weights": [len(row) for row in self.checks.rows if row],
            "check_columns": [column for row in self.checks.rows for column in row],
            "information_columns": self.information,
        }


@lru_cache(maxsize=8)
def of_checks(checks: Matrix) -> LinearCode:
    """Returns the code in stock's systematic form. If the first columns can hold all the parity, they do."""
    rows = np.zeros((len(checks.rows), checks.columns), np.uint8)
    for row, ones in zip(rows, checks.rows, strict=True):
        row[list(ones)] = 1
    rows = np.packbits(rows, axis=1, bitorder="little")
    # Each row in turn takes its first column as a pivot, and swaps that to the front. A redundant row has none.
    order, pivot_rows = np.arange(checks.columns), list[int]()
    for number, row in enumerate(rows):
        rank = len(pivot_rows)
        if (found := np.flatnonzero(np.unpackbits(row, bitorder="little")[order[rank:]])).size:
            order[[rank, rank + found[0]]] = order[[rank + found[0], rank]]
            others = np.flatnonzero(rows[:, order[rank] // 8] >> order[rank] % 8 & 1)
            rows[others[others != number]] ^= row
            pivot_rows.append(number)
    parity, information = np.split(order, [len(pivot_rows)])
    return _code(
        checks, information, parity, np.unpackbits(rows[pivot_rows], axis=1, bitorder="little")[:, information]
    )


@lru_cache(maxsize=8)
def of_generator(generator: Matrix) -> LinearCode:
    """Returns the code of a matrix [I P]. Its checks are [Pᵀ I]."""
    bits, columns = len(generator.rows), generator.columns
    terms = generator.transposed().rows[bits:]
    sums = np.zeros((len(terms), bits), np.uint8)
    for row, ones in zip(sums, terms, strict=True):
        row[list(ones)] = 1
    checks = Matrix(columns, tuple((*ones, column) for column, ones in enumerate(terms, bits)))
    return _code(checks, np.arange(bits), np.arange(bits, columns), sums)


def _code(checks: Matrix, information: Any, parity: Any, sums: Any) -> LinearCode:
    """Each row of sums has a 1 for each information bit that enters a parity column."""
    bit = np.arange(len(information))
    packed = np.zeros((checks.columns, (len(information) + 31) // 32 * 4), np.uint8)
    packed[information, bit // 8] = 1 << bit % 8
    packed[parity, : (len(information) + 7) // 8] = np.packbits(sums, axis=1, bitorder="little")
    return LinearCode(checks, tuple(information.tolist()), tuple(packed.view("<i4").T.ravel().tolist()))
