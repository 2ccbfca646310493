"""The FEC API's LDPC codes, and the files of their matrices."""

from pathlib import Path

import numpy as np
import pytest
from gnuradio import fec, gocuda, gr
from gnuradio.gocuda._core import release

from harness import debug, slow
from harness.codes import (
    STOCK,
    assert_as_stock,
    assert_makes_stocks_object,
    bits,
    decoded,
    encoded,
    length_tags,
    received,
    tests,
)

GAP = 3
STOCKS_FILES = Path(gr.prefix(), "share/gnuradio/fec/ldpc")


def alist(matrix, fill=False):
    """Returns the text of a file. Many fill up their lists with zeros, which stock's matrix objects abort on."""
    sides = [[np.flatnonzero(line) + 1 for line in side] for side in (matrix.T, matrix)]
    weights = [[len(ones) for ones in side] for side in sides]
    lists = [[*ones, *[0] * fill * (max(weights[n]) - len(ones))] for n, side in enumerate(sides) for ones in side]
    return "".join(" ".join(map(str, line)) + "\n" for line in [matrix.T.shape, map(max, weights), *weights, *lists])


def scattered(rows, columns, weight=3):
    random, matrix = np.random.default_rng(1), np.zeros((rows, columns), np.uint8)
    for column in matrix.T:
        column[random.choice(rows, weight, replace=False)] = 1
    return matrix


def nearly_triangular():
    matrix = scattered(50, 100)
    matrix[:, :50] = np.eye(50) + np.eye(50, k=1)
    matrix[-1, 5] = matrix[-2, 20] = matrix[-GAP, 30] = matrix[10, 49] = matrix[25, 48] = matrix[0, 47] = 1
    return matrix


def quasi_cyclic(size=27):
    """Its layers have various weights, and the first has two circulants in one block."""
    random = np.random.default_rng(2)
    blocks = [
        [one * np.roll(np.eye(size, dtype=np.uint8), random.integers(size), 1) for one in row]
        for row in scattered(5, 10)
    ]
    blocks[0][0] = np.eye(size, dtype=np.uint8) ^ np.roll(np.eye(size, dtype=np.uint8), 5, 1)
    return np.block(blocks)


MATRICES = {
    "triangular": nearly_triangular,
    "redundant": lambda: np.vstack([(rows := scattered(40, 90))[:9], rows[0] ^ rows[1], 0 * rows[0], rows[9:]]),
    "cyclic": quasi_cyclic,
    "large circulants": lambda: quasi_cyclic(64),
    "dense": lambda: scattered(12, 240, 5),
    "generator": lambda: np.hstack([np.eye(40, dtype=np.uint8), scattered(50, 40, 4).T]),
}


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("alists")
    for name, make in MATRICES.items():
        (folder / name).write_text(alist(make()))
    return {name: str(folder / name) for name in MATRICES}


def matrix_of(namespace, files, name):
    return namespace.ldpc_G_matrix(files[name]) if name == "generator" else namespace.ldpc_H_matrix(files[name], GAP)


def encoder_of(namespace, matrix):
    if isinstance(matrix, fec.ldpc_G_matrix):
        return namespace.ldpc_gen_mtrx_encoder.make(matrix)
    return namespace.ldpc_par_mtrx_encoder.make_H(matrix)


def wrong_words(got, sent, code):
    return np.any((got != sent).reshape(-1, code.get_input_size()), axis=1).sum()


@tests("ldpc_encoder", "ldpc_decoder", "ldpc_par_mtrx_encoder", "ldpc_gen_mtrx_encoder", "ldpc_bit_flip_decoder")
def test_codes_are_stocks_objects(files):
    assert_makes_stocks_object("ldpc_encoder", files["redundant"])
    assert_makes_stocks_object("ldpc_decoder", files["redundant"])
    assert_makes_stocks_object("ldpc_par_mtrx_encoder", files["triangular"], GAP)
    assert_makes_stocks_object("ldpc_gen_mtrx_encoder", gocuda.ldpc_G_matrix(files["generator"]))
    assert_makes_stocks_object("ldpc_bit_flip_decoder", gocuda.ldpc_G_matrix(files["generator"]).get_base_sptr())


@pytest.mark.parametrize("name", ["redundant", slow("triangular"), slow("cyclic"), slow("dense")])
def test_the_encoder_of_any_matrix(files, name):
    assert_as_stock(lambda ns: ns.encoder(ns.ldpc_encoder.make(files[name]), 1, 1), bits(3000))


@tests("ldpc_H_matrix", "ldpc_G_matrix")
@pytest.mark.parametrize("name", ["triangular", "generator"])
def test_the_encoders_of_matrix_objects(files, name):
    assert_as_stock(lambda ns: ns.encoder(encoder_of(ns, matrix_of(ns, files, name)), 1, 1), bits(3000))


def test_packets_of_several_words(files):
    def coder(kind, size):
        def make(ns):
            matrix = matrix_of(ns, files, "triangular")
            code = ns.ldpc_bit_flip_decoder.make(matrix.get_base_sptr()) if size == 4 else encoder_of(ns, matrix)
            return getattr(ns, f"tagged_{kind}")(code, size, 1)

        return make

    sent, words = bits(500), np.array([1, 5, 4])
    coded = assert_as_stock(coder("encoder", 1), sent, length_tags((50 * words).tolist()))[:1000]
    got = assert_as_stock(coder("decoder", 4), received(coded, 30), length_tags((100 * words).tolist()))
    np.testing.assert_array_equal(got[:500], sent)


@pytest.mark.parametrize(
    ("name", "decibels"),
    [("redundant", 3), ("cyclic", 2), ("dense", 6), slow("triangular", 3), slow("large circulants", 1.5)],
)
def test_the_decoder_errs_no_more_than_stocks_at_its_best(files, name, decibels):
    encoder = gocuda.ldpc_encoder.make(files[name])
    rate, sent = encoder.get_input_size() / encoder.get_output_size(), bits(400 * encoder.get_input_size())
    soft = received(encoded(sent, encoder), decibels, rate)
    # Stock needs true log-likelihood ratios, of which the default sigma of older releases makes twice as much.
    ratios = soft * np.float32(rate * 10 ** (decibels / 10) * (2 if release.before("3.10.10") else 4))
    code = gocuda.ldpc_decoder.make(files[name])
    got, stocks = decoded(soft, code), wrong_words(decoded(ratios, code, STOCK), sent, encoder)
    assert stocks > 10
    # The two fail on somewhat different words, so their counts differ by chance.
    assert wrong_words(got, sent, encoder) <= stocks + np.sqrt(stocks)
    np.testing.assert_array_equal(decoded(soft * np.float32(1024), code), got)
    np.testing.assert_array_equal(decoded(soft, code, device="cpu"), got)
    with debug("wide"):
        np.testing.assert_array_equal(decoded(soft, code), got)


@pytest.mark.skipif(not STOCKS_FILES.is_dir(), reason="GNU Radio's matrices are not installed")
def test_a_short_code_of_low_rate_errs_less_than_stocks():
    path = STOCKS_FILES / "n_0100_k_0023_gap_10.alist"
    encoder, code, sent = gocuda.ldpc_encoder.make(path), gocuda.ldpc_decoder.make(path), bits(23_000)
    soft = received(encoded(sent, encoder), 3, 0.23)
    ratios = soft * np.float32(0.23 * 10**0.3 * (2 if release.before("3.10.10") else 4))
    assert wrong_words(decoded(soft, code), sent, encoder) < wrong_words(decoded(ratios, code, STOCK), sent, encoder)


@pytest.mark.parametrize("name", ["triangular", slow("generator")])
def test_the_bit_flip_decoder_errs_less_than_stocks_on_signs_alone(files, name):
    matrix = matrix_of(gocuda, files, name)
    encoder, code = encoder_of(gocuda, matrix), gocuda.ldpc_bit_flip_decoder.make(matrix.get_base_sptr())
    sent = bits(300 * matrix.k())
    soft = received(encoded(sent, encoder), 6)
    got = decoded(soft, code)
    assert wrong_words(got, sent, encoder) < wrong_words(decoded(soft, code, STOCK), sent, encoder)
    np.testing.assert_array_equal(decoded(np.float32(soft > 0), code), got)


@pytest.mark.slow
@pytest.mark.parametrize("path", sorted(STOCKS_FILES.glob("*")), ids=lambda it: it.name)
def test_gnu_radios_own_files(path):
    pairs = [(gocuda.ldpc_encoder.make(path), gocuda.ldpc_decoder.make(path))]
    if gap := path.stem.partition("gap_")[2]:
        matrix = gocuda.ldpc_H_matrix(path, int(gap))
        pairs.append((encoder_of(gocuda, matrix), gocuda.ldpc_bit_flip_decoder.make(matrix)))
    for encoder, decoder in pairs:
        sent = bits(3 * encoder.get_input_size())
        coded = encoded(sent, encoder, gocuda)
        np.testing.assert_array_equal(coded, encoded(sent, encoder))
        np.testing.assert_array_equal(decoded(received(coded, 8), decoder), sent)


SAVED = {
    "filled": lambda text: alist(nearly_triangular(), fill=True).encode(),
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "tabs and blank lines": lambda text: ("\n" + text.replace(" ", "\t").replace("\n", " \n\n")).encode(),
    "one line": lambda text: " ".join(text.split()).encode(),
    "comments": lambda text: ("# rate ½\n" + text).encode("latin-1"),
    "a note at the end": lambda text: (text + "\nRate 1/2, made in 2004\n").encode(),
    "no lists of rows": lambda text: "\n".join(text.splitlines()[:104]).encode(),
}


@pytest.mark.parametrize("saved", SAVED)
def test_files_as_people_save_them(files, tmp_path, saved):
    (path := tmp_path / "a code.alist").write_bytes(SAVED[saved](alist(nearly_triangular())))
    sent, code = bits(500), gocuda.ldpc_par_mtrx_encoder.make(path, GAP)
    expected = encoded(sent, fec.ldpc_par_mtrx_encoder.make(files["triangular"], GAP))
    for namespace in (gocuda, STOCK):
        np.testing.assert_array_equal(encoded(sent, code, namespace), expected)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (None, "cannot be read: No such file"),
        ("", "ends before its sizes do"),
        ("3 2\n2 2\n1 2", "has 3 columns and 2 rows, but the weights of 2"),
        ("999999999 999999999 8 7", "but the weights of 0"),
        ("3 2\n2 2\n1 2 1\n2 2\n1\n1 2", "has 3 indices above 0, but its weights add up to 8"),
        ("3 2\n2 2\n1 2 1\n2 2\n0\n0 1\n1\n0 1\n1 2", "or count from 0"),
        ("3 2\n2 2\n1 2 1\n2 2\n1\n1 3\n2", "has the index 3 in column 2, which has only 2"),
        ("3 2\n2 2\n1 2 1\n2 2\n1\n1 1\n2", "has an index twice in column 2"),
        ("3 2\n2 2\n1 2 1\n2 2\n1\n1 2\n2\n1 2\n1 3", "has a list for row 2 that those of the columns contradict"),
        ("3 2\n2 2\n1 2 1\n2 2\n1\n1 -2\n2", "has '-2' in line 6"),
        pytest.param("64800 32400 8 7" + " 1" * 97200, "has 64800 columns and .* at most 268435456", id="large"),
        ("2 3\n2 2\n2 2\n1 2 1\n1 2\n2 3", "leaves no information bits"),
        ("2 1 0 0 0 0 0", "has no ones"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, text, cause):
    path = tmp_path / "bad.alist"
    if text is not None:
        path.write_text(text)
    with pytest.raises(ValueError, match=rf"^gocuda\.ldpc_decoder: alist_file '.*bad.alist' .*{cause}"):
        gocuda.ldpc_decoder.make(str(path))


def test_refuses_matrices_of_the_wrong_form_or_origin(files):
    triangular, generator = files["triangular"], files["generator"]
    for make, error, words in [
        (lambda: gocuda.ldpc_H_matrix(triangular, 2), ValueError, "takes a gap of 3, got 2"),
        (lambda: gocuda.ldpc_H_matrix(triangular, 50), ValueError, "gap must be from 0 to 49, got 50"),
        (lambda: gocuda.ldpc_G_matrix(triangular), ValueError, "must be an identity matrix"),
        (lambda: gocuda.ldpc_encoder.make(3), TypeError, "alist_file must be the name of a file"),
        (lambda: gocuda.ldpc_gen_mtrx_encoder.make(fec.ldpc_G_matrix(generator)), TypeError, "G_obj must come from"),
        (lambda: gocuda.ldpc_par_mtrx_encoder.make_H(gocuda.ldpc_G_matrix(generator)), TypeError, "H_obj must come"),
    ]:
        with pytest.raises(error, match=rf"^gocuda\.ldpc_\w+: .*{words}"):
            make()
