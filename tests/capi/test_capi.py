"""A C program runs a fused chain with the header and the library alone."""

import re
import subprocess
from pathlib import Path

from gnuradio import gocuda

ROOT = Path(__file__).parents[2]


def run(*command):
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True, timeout=120).stdout


def test_a_chain_fuses_without_gnu_radio(tmp_path):
    gocuda.stats()
    library = Path(re.search(r"/.*/libgocuda\.so$", Path("/proc/self/maps").read_text(), re.MULTILINE)[0])
    program, strict = tmp_path / "chain", ["-std=c11", "-pedantic", "-Wall", "-Werror"]
    link = [library, f"-Wl,-rpath,{library.parent}"]
    run("cc", *strict, "-I", ROOT / "capi", ROOT / "tests/capi/chain.c", *link, "-o", program)
    assert not re.search(r"lib(gnuradio|python)", run("ldd", program))
    plan = [" ".join(line.split()) for line in run(program).splitlines()[1:]]
    assert plan == ["up into gain", "stage 1 gain + filter", "down from filter"]
