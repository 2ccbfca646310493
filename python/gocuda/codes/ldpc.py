"""Low-density parity-check codes, and their matrices."""

import operator
import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple
from weakref import WeakKeyDictionary

from .. import stock
from .._core import release
from .._core.twin import FatalValueError, RefusedValueError, wrong_type
from . import _alist, _linear
from ._record import record

FileName = str | os.PathLike[str]


class _Source(NamedTuple):
    """An alist file, and who was given it."""

    maker: str
    parameter: str
    path: FileName

    def refusal(self, cause: str, error: type[Exception] = RefusedValueError) -> Exception:
        return error(f"gocuda.{self.maker}: {self.parameter} {os.fspath(self.path)!r:.200} {cause}")

    def read(self) -> _alist.Matrix:
        if not isinstance(self.path, str | os.PathLike):
            raise wrong_type(self.maker, self.parameter, "the name of a file", self.path)
        try:
            return _alist.read(self.path)
        except _alist.DamagedError as error:
            raise self.refusal(str(error), FatalValueError) from None
        except _alist.AlistError as error:
            raise self.refusal(str(error)) from None

    def read_checks(self) -> _linear.LinearCode:
        code = _linear.of_checks(self.read())
        if not code.information:
            cause = "leaves no information bits, and may be transposed: its first number must be a codeword's length"
            raise self.refusal(cause, FatalValueError)
        if not any(code.checks.rows):
            raise self.refusal("has no ones")
        return code


def _stock_object(make: Callable[..., Any], matrix: _alist.Matrix, *arguments: Any) -> Any:
    """Gives stock a plain copy of the file, since its readers abort on some that people save."""
    with tempfile.TemporaryDirectory(prefix="gocuda-") as folder:
        (path := Path(folder, "matrix.alist")).write_text(_alist.text(matrix))
        return make(str(path), *arguments)


# The code of each matrix object. Its base is another Python object, which stays the same only while something holds it.
_codes: WeakKeyDictionary[Any, _linear.LinearCode] = WeakKeyDictionary()
_bases: WeakKeyDictionary[Any, Any] = WeakKeyDictionary()


def _record_matrix(matrix: Any, code: _linear.LinearCode) -> Any:
    _bases[matrix] = base = matrix.get_base_sptr()
    _codes[matrix] = _codes[base] = code
    return matrix


def _code_of(matrix: Any, maker: str, parameter: str, *classes: str) -> _linear.LinearCode:
    if type(matrix).__name__ not in classes or matrix not in _codes:
        wanted = " or ".join(f"gocuda.{name}" for name in classes if name.startswith("ldpc"))
        raise TypeError(f"gocuda.{maker}: {parameter} must come from {wanted}, got {matrix!r:.80}")
    return _codes[matrix]


def _check_matrix(source: _Source, gap: int) -> Any:
    code = source.read_checks()
    rows, columns = code.checks.rows, code.checks.columns
    if len(rows) < 2:
        raise source.refusal("must have two rows at least")
    if not 0 <= operator.index(gap) < len(rows):
        raise RefusedValueError(f"gocuda.{source.maker}: gap must be from 0 to {len(rows) - 1}, got {gap}")
    # Stock aborts or encodes wrongly, unless the matrix has this form.
    triangle = next((number for number, row in enumerate(rows) if row[:1] != (number,)), len(rows))
    if len(rows) - gap > triangle:
        least = len(rows) - triangle
        raise source.refusal(f"must be upper triangular but for gap rows, which takes a gap of {least}, got {gap}")
    if code.information != tuple(range(len(rows), columns)):
        raise source.refusal(f"must have its parity bits first, but its first {len(rows)} columns are not independent")
    # Stock aborts without a gap, and a larger one gives the same code.
    return _record_matrix(_stock_object(stock.find("ldpc_H_matrix"), code.checks, max(gap, 1)), code)


class ldpc_H_matrix:
    """Returns what ``fec.ldpc_H_matrix`` does, for gocuda's makers and stock's alike."""

    stock: ClassVar[str] = "fec.ldpc_H_matrix"

    def __new__(cls, filename: FileName, gap: int) -> Any:
        """Reads a parity-check matrix, which is upper triangular but for its last gap rows."""
        return _check_matrix(_Source(cls.__name__, "filename", filename), gap)


class ldpc_G_matrix:
    """Returns what ``fec.ldpc_G_matrix`` does, for gocuda's makers and stock's alike."""

    stock: ClassVar[str] = "fec.ldpc_G_matrix"

    def __new__(cls, filename: FileName) -> Any:
        """Reads a generator matrix [I P]."""
        source = _Source(cls.__name__, "filename", filename)
        matrix = source.read()
        bits = len(matrix.rows)
        if bits >= matrix.columns or matrix.transposed().rows[:bits] != tuple((bit,) for bit in range(bits)):
            raise source.refusal("must be an identity matrix with further columns behind it")
        return _record_matrix(_stock_object(stock.find("ldpc_G_matrix"), matrix), _linear.of_generator(matrix))


class ldpc_encoder:
    """Makes LDPC codes for the encoders, from any parity-check matrix."""

    stock: ClassVar[str] = "fec.ldpc_encoder"

    @staticmethod
    def make(alist_file: FileName) -> Any:
        """Returns what ``fec.ldpc_encoder.make`` does, for twins and stock blocks alike."""
        code = _Source("ldpc_encoder", "alist_file", alist_file).read_checks()
        return record(
            _stock_object(stock.find("ldpc_encoder").make, code.checks), "linear", **code.encoder_parameters()
        )


class ldpc_par_mtrx_encoder:
    """Makes LDPC codes for the encoders, from a parity-check matrix that is nearly triangular."""

    stock: ClassVar[str] = "fec.ldpc_par_mtrx_encoder"

    @staticmethod
    def make(alist_file: FileName, gap: int = 0) -> Any:
        """Returns what ``fec.ldpc_par_mtrx_encoder.make`` does, for twins and stock blocks alike."""
        return ldpc_par_mtrx_encoder.make_H(
            _check_matrix(_Source("ldpc_par_mtrx_encoder", "alist_file", alist_file), gap)
        )

    @staticmethod
    def make_H(H_obj: Any) -> Any:
        """Is ``make`` for what ``gocuda.ldpc_H_matrix`` has returned."""
        code = _code_of(H_obj, "ldpc_par_mtrx_encoder", "H_obj", "ldpc_H_matrix")
        return record(stock.find("ldpc_par_mtrx_encoder").make_H(H_obj), "linear", **code.encoder_parameters())


class ldpc_gen_mtrx_encoder:
    """Makes LDPC codes for the encoders, from a generator matrix."""

    stock: ClassVar[str] = "fec.ldpc_gen_mtrx_encoder"

    @staticmethod
    def make(G_obj: Any) -> Any:
        """Returns what ``fec.ldpc_gen_mtrx_encoder.make`` does, for twins and stock blocks alike."""
        code = _code_of(G_obj, "ldpc_gen_mtrx_encoder", "G_obj", "ldpc_G_matrix")
        return record(stock.find("ldpc_gen_mtrx_encoder").make(G_obj), "linear", **code.encoder_parameters())


def _soft_decoder(alist_file: FileName, *arguments: Any) -> Any:
    """The last argument is max_iterations."""
    code = _Source("ldpc_decoder", "alist_file", alist_file).read_checks()
    made = _stock_object(stock.find("ldpc_decoder").make, code.checks, *arguments)
    return record(made, "ldpc", **code.decoder_parameters(), max_iterations=arguments[-1])


class ldpc_decoder:
    """Makes LDPC codes for the decoders, which take soft bits."""

    stock: ClassVar[str] = "fec.ldpc_decoder"

    if not TYPE_CHECKING and release.before("3.10.10"):

        @staticmethod
        def make(alist_file: FileName, sigma: float = 0.5, max_iterations: int = 50) -> Any:
            """Returns what ``fec.ldpc_decoder.make`` does, for twins and stock blocks alike. Twins need no sigma."""
            return _soft_decoder(alist_file, sigma, max_iterations)

    else:

        @staticmethod
        def make(alist_file: FileName, max_iterations: int = 50) -> Any:
            """Returns what ``fec.ldpc_decoder.make`` does, for twins and stock blocks alike."""
            return _soft_decoder(alist_file, max_iterations)


class ldpc_bit_flip_decoder:
    """Makes LDPC codes for the decoders, which take only the signs of their input."""

    stock: ClassVar[str] = "fec.ldpc_bit_flip_decoder"

    @staticmethod
    def make(mtrx_obj: Any, max_iter: int = 100) -> Any:
        """Returns what ``fec.ldpc_bit_flip_decoder.make`` does, for twins and stock blocks alike."""
        code = _code_of(mtrx_obj, "ldpc_bit_flip_decoder", "mtrx_obj", "ldpc_H_matrix", "ldpc_G_matrix", "fec_mtrx")
        made = stock.find("ldpc_bit_flip_decoder").make(mtrx_obj, max_iter)
        return record(made, "ldpc_signs", **code.decoder_parameters(), max_iterations=max_iter)


ldpc_encoder_make, ldpc_decoder_make = ldpc_encoder.make, ldpc_decoder.make
ldpc_par_mtrx_encoder_make, ldpc_par_mtrx_encoder_make_H = ldpc_par_mtrx_encoder.make, ldpc_par_mtrx_encoder.make_H
ldpc_gen_mtrx_encoder_make = ldpc_gen_mtrx_encoder.make
