"""The Kernel block, through grcc."""

import os
import runpy
import subprocess

import numpy as np
import pytest
import yaml
from gnuradio import blocks

from harness import Graph, Plan, assert_close, until


def compiled(folder, members, connections):
    """Returns the top block of a flowgraph whose members are (id, parameters) by name."""
    graph = {
        "options": {"parameters": {"id": "made", "generate_options": "no_gui"}, "states": {"state": "enabled"}},
        "blocks": [
            {"name": name, "id": key, "parameters": parameters, "states": {"state": "enabled"}}
            for name, (key, parameters) in members.items()
        ],
        "connections": [connection.split() for connection in connections],
        "metadata": {"file_format": 1},
    }
    (folder / "made.grc").write_text(yaml.safe_dump(graph))
    environment = os.environ | {"HOME": str(folder)}
    subprocess.run(["grcc", "-o", folder, folder / "made.grc"], env=environment, check=True, timeout=120)
    return runpy.run_path(str(folder / "made.py"))["made"]()


@pytest.mark.slow
def test_a_variable_moves_a_kernel_that_is_one_stage_with_its_neighbours(tmp_path):
    kernel = {"source": "// 'gain' is a slider's\ny = x * gain\n  + bias * k[1]", "param1_value": "gain"}
    kernel |= {"in2": "bias", "in2_type": "float", "param2": "k", "param2_type": "int32", "param2_value": "[0, 2]"}
    top = compiled(
        tmp_path,
        {
            "gain": ("variable", {"value": "1"}),
            "ones": ("gocuda_analog_const_source_x", {"const": "1"}),
            "tens": ("gocuda_analog_const_source_x", {"type": "float", "const": "10"}),
            "mine": ("gocuda_kernel", kernel),
            "after": ("gocuda_blocks_multiply_const_xx", {"const": "1j"}),
            "end": ("blocks_null_sink", {}),
        },
        ["ones 0 mine 0", "tens 0 mine 1", "mine 0 after 0", "after 0 end 0"],
    )
    graph, probe = Graph(), blocks.probe_signal_c()
    graph.top = top
    graph.row(top.after, probe)
    graph.start()
    until(lambda: probe.level() == 21j)
    top.set_gain(2.5)
    until(lambda: probe.level() != 21j)
    graph.stop()
    assert_close(np.complex64([probe.level()]), [22.5j])
    assert len(Plan(top.mine).stages) == 1
