"""The coders and their codes in Companion's files."""

import sys
from contextlib import nullcontext
from itertools import product
from pathlib import Path

import numpy as np
import pytest
import yaml
from gnuradio import dtv, gocuda
from gnuradio.gocuda.cli import companion as _companion

from harness import slow
from harness.process import run_in

CODERS = ["generic_encoder", "generic_decoder", "tagged_encoder", "tagged_decoder"]
WRAPPERS = ["extended_encoder", "extended_decoder", "extended_tagged_encoder", "extended_tagged_decoder"]
FILES = sorted(Path(__file__).parents[2].glob("grc/gocuda_variable_*.block.yml"))
VARIABLES = [key for path in FILES for key in _companion.CODE_VARIABLE.findall(path.name)]
VARIABLES += ["variable_ldpc_G_matrix_def", "variable_ldpc_H_matrix_def"]


@pytest.fixture(scope="module")
def library():
    return _companion.Library()


@pytest.mark.parametrize("key", [*(f"fec_{name}" for name in CODERS + WRAPPERS), *VARIABLES])
def test_has_stocks_fields(library, key):
    ours, stock = library.fields(f"gocuda_{key}"), library.fields(key)
    assert ours.keys() - {"device"} == stock.keys()
    for name in stock.keys() - {"itype", "otype"}:
        assert set(_companion._options(ours[name])) >= set(_companion._options(stock[name])), name
        assert _companion._default(ours[name]) == _companion._default(stock[name]), name


def flowgraph(variables, row):
    """Returns a file of Companion's, from each block's id and settings. The row's blocks are connected in turn."""
    named = [*variables, *((f"b{place}", *block) for place, block in enumerate(row))]
    blocks = [
        {"name": name, "id": key, "parameters": fields, "states": {"state": "enabled"}} for name, key, fields in named
    ]
    options = {
        "parameters": {"id": "graph", "generate_options": "no_gui", "run_options": "run"},
        "states": {"state": "enabled"},
    }
    wires = [[f"b{place}", "0", f"b{place + 1}", "0"] for place in range(len(row) - 1)]
    return yaml.dump(
        {"options": options, "blocks": blocks, "connections": wires, "metadata": {"file_format": 1}}
    ).encode()


@pytest.mark.slow
def test_a_converted_flowgraph_decodes_what_it_encodes(library, tmp_path):
    code = {"framebits": "size", "mode": "fec.CC_TAILBITING", "dim1": "2", "dim2": "3"}
    variables = [("size", "variable", {"value": "120"})] + [
        (f"{kind}{depth}", f"variable_cc_{kind}_def", code | {"ndim": str(depth)})
        for kind in ("encoder", "decoder")
        for depth in range(3)
    ]
    sizes, punctured = {"itype": "byte", "otype": "byte"}, {"puncpat": "'110110'"}
    sure = [("blocks_char_to_float", {"scale": "1 / 255"}), ("blocks_float_to_uchar", {})]
    signed = [("blocks_char_to_float", {"scale": "0.5"}), ("blocks_add_const_vxx", {"type": "float", "const": "-1"})]
    packets = {"packet_len": "240", "len_tag_key": "'length'"}
    row = [
        ("blocks_file_source", {"type": "byte", "file": "in", "repeat": "False"}),
        ("fec_generic_encoder", sizes | {"encoder": "encoder0"}),
        *sure,
        ("fec_generic_decoder", sizes | {"decoder": "decoder0"}),
        ("fec_extended_encoder", punctured | {"encoder_list": "encoder1", "threadtype": "capillary"}),
        *signed,
        ("fec_extended_decoder", punctured | {"decoder_list": "decoder1", "threadtype": "none"}),
        ("fec_extended_encoder", {"encoder_list": "encoder1", "threadtype": "ordinary"}),
        *signed,
        ("blocks_stream_to_tagged_stream", packets | {"type": "float"}),
        ("fec_extended_tagged_decoder", {"decoder_list": "decoder0", "lentagname": "length"}),
        ("fec_generic_encoder", sizes | {"encoder": "encoder0"}),
        *sure,
        ("blocks_stream_to_tagged_stream", packets | {"type": "byte", "len_tag_key": "'again'"}),
        ("fec_tagged_decoder", sizes | {"decoder": "decoder0", "lentagname": "'again'"}),
        ("blocks_file_sink", {"type": "byte", "file": "out"}),
    ]
    result = _companion.convert(flowgraph(variables, row), library)
    assert result.left == []

    (tmp_path / "graph.grc").write_bytes(result.content)
    data = np.random.default_rng(0).integers(0, 2, 1200, np.uint8).tobytes()
    (tmp_path / "in").write_bytes(data)
    run_in(tmp_path, "grcc", "-o", ".", "graph.grc", HOME=str(tmp_path))
    shapes = (
        "import graph, numpy; top = graph.graph(); top.run(); print(*map(numpy.shape, [top.encoder1, top.decoder2]))"
    )
    assert run_in(tmp_path, sys.executable, "-c", shapes).endswith("(2,) (2, 3)\n")
    assert (tmp_path / "out").read_bytes() == data


@pytest.mark.slow
def test_a_converted_flowgraph_takes_codes_of_floats(library, tmp_path):
    polar = {"block_size": "8", "num_info_bits": "4", "frozen_bit_positions": "[0, 1, 2, 4]"}
    polar |= {"frozen_bit_values": "[0, 1, 1, 0]"}
    variables = [
        ("polar", "variable_polar_encoder_def", polar),
        ("listed", "variable_polar_decoder_sc_list_def", polar | {"max_list_size": "4"}),
        ("repeated", "variable_repetition_encoder_def", {"framebits": "40"}),
        ("voted", "variable_repetition_decoder_def", {"framebits": "40"}),
    ]
    signed = [("blocks_char_to_float", {"scale": "0.5"}), ("blocks_add_const_vxx", {"type": "float", "const": "-1"})]
    key, floats = {"lentagname": "'length'"}, {"itype": "float", "otype": "byte"}
    row = [
        ("blocks_file_source", {"type": "byte", "file": "in", "repeat": "False"}),
        ("blocks_stream_to_tagged_stream", {"type": "byte", "packet_len": "4", "len_tag_key": "'length'"}),
        ("fec_extended_tagged_encoder", key | {"encoder_list": "polar"}),
        ("fec_tagged_encoder", key | {"encoder": "repeated", "itype": "byte", "otype": "byte"}),
        *signed,
        ("fec_tagged_decoder", key | floats | {"decoder": "voted"}),
        *signed,
        ("fec_generic_decoder", floats | {"decoder": "listed"}),
        ("blocks_file_sink", {"type": "byte", "file": "out"}),
    ]
    result = _companion.convert(flowgraph(variables, row), library)
    assert result.left == []

    (tmp_path / "graph.grc").write_bytes(result.content)
    data = np.random.default_rng(0).integers(0, 2, 1200, np.uint8).tobytes()
    (tmp_path / "in").write_bytes(data)
    run_in(tmp_path, "grcc", "-o", ".", "graph.grc", HOME=str(tmp_path))
    run_in(tmp_path, sys.executable, "-c", "import graph; graph.graph().run()")
    assert (tmp_path / "out").read_bytes() == data


@pytest.mark.parametrize("code", ["other", "missing", "fec.cc_decoder.make(80, 7, 2, [79, 109])"])
def test_convert_leaves_the_blocks_of_other_codes(library, code):
    row = [("fec_extended_decoder", {"decoder_list": code})]
    result = _companion.convert(flowgraph([("other", "variable_tpc_decoder_def", {})], row), library)
    assert result.left == [("b0", row[0][0], f"{code} is not the name of a code's definition that has a twin")]


@pytest.mark.slow
def test_a_converted_flowgraph_of_ldpc_codes_decodes_what_it_encodes(library, tmp_path):
    # Both a generator matrix and a parity-check matrix, of a (8, 4) code.
    (tmp_path / "code").write_text("8 4\n3 4\n1 1 1 1 3 3 3 3\n4 4 4 4\n1\n2\n3\n4\n1 2 3\n1 2 4\n1 3 4\n2 3 4\n")
    variables = [
        ("G", "variable_ldpc_G_matrix_def", {"filename": "code"}),
        ("H", "variable_ldpc_H_matrix_def", {"filename": "code", "gap": "1"}),
        ("by_G", "variable_ldpc_encoder_G_def", {"G": "G"}),
        ("by_H", "variable_ldpc_encoder_H_def", {"H": "H", "ndim": "1", "dim1": "2"}),
        ("by_file", "variable_ldpc_encoder_def", {"file": "code"}),
        ("a_flip_G", "variable_ldpc_bit_flip_decoder_def", {"matrix_object": "G"}),
        ("a_flip_H", "variable_ldpc_bit_flip_decoder_def", {"matrix_object": "H"}),
        ("soft", "variable_ldpc_decoder_def", {"file": "code", "sigma": "0.7", "max_iter": "9"}),
    ]
    row = [("blocks_file_source", {"type": "byte", "file": "in", "repeat": "False"})]
    for encoder, decoder in [("by_G", "a_flip_G"), ("by_H", "a_flip_H"), ("by_file", "soft")]:
        row += [
            ("fec_extended_encoder", {"encoder_list": encoder}),
            ("blocks_char_to_float", {"scale": "0.5"}),
            ("blocks_add_const_vxx", {"type": "float", "const": "-1"}),
            ("fec_extended_decoder", {"decoder_list": decoder}),
        ]
    result = _companion.convert(
        flowgraph(variables, [*row, ("blocks_file_sink", {"type": "byte", "file": "out"})]), library
    )
    assert result.left == []

    (tmp_path / "graph.grc").write_bytes(result.content)
    data = np.random.default_rng(0).integers(0, 2, 1200, np.uint8).tobytes()
    (tmp_path / "in").write_bytes(data)
    run_in(tmp_path, "grcc", "-o", ".", "graph.grc", HOME=str(tmp_path))
    run_in(tmp_path, sys.executable, "-c", "import graph; graph.graph().run()")
    assert (tmp_path / "out").read_bytes() == data


@pytest.mark.parametrize("matrix", ["plain", "fec.ldpc_H_matrix('code', 1)"])
def test_convert_leaves_the_codes_of_other_matrices_and_their_blocks(library, matrix):
    variables = [
        ("plain", "variable", {"value": "fec.ldpc_H_matrix('code', 1)"}),
        ("code", "variable_ldpc_encoder_H_def", {"H": matrix}),
    ]
    result = _companion.convert(flowgraph(variables, [("fec_extended_encoder", {"encoder_list": "code"})]), library)
    assert result.replaced == []
    assert result.left[0] == ("code", variables[1][1], f"{matrix} is not the name of a matrix's definition")


@pytest.mark.parametrize(
    ("name", "more"), [("interleaver_bb", []), ("modulator_bc", ["INTERPOLATION_OFF"]), ("physical_cc", ["PILOTS_ON"])]
)
@pytest.mark.parametrize(("size", "field"), [("FECFRAME_SHORT", "rate3"), slow("FECFRAME_NORMAL", "rate1")])
def test_convert_replaces_just_the_dvb_modes_that_a_twin_takes(library, name, more, size, field):
    key = f"dtv_dvbs2_{name}"
    menus = library.fields(f"gocuda_{key}")
    modes = list(product(menus[field]["options"], menus["constellation"]["options"]))
    row = [(key, {"framesize": size, field: rate, "constellation": points}) for rate, points in modes]
    left = {block: reason for block, _, reason in _companion.convert(flowgraph([], row), library).left}
    for place, mode in enumerate(modes):
        arguments = [getattr(dtv, it) for it in (size, *mode, *more)] + [0] * (name == "physical_cc")
        refused = f"b{place}" in left
        with pytest.raises(ValueError, match="rate must be") if refused else nullcontext():
            getattr(gocuda, f"dvbs2_{name}")(*arguments)
    assert "constellation MOD_16APSK" in left[f"b{modes.index(('C3_5', 'MOD_16APSK'))}"]
