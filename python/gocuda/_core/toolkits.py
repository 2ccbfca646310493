"""Tells the engine where pip or conda has put CUDA's libraries, since those folders are on no system path."""

import os
import sys
from pathlib import Path

VARIABLE = "GOCUDA_TOOLKITS"


def announce() -> None:
    """Appends to GOCUDA_TOOLKITS each NVIDIA wheel's folder, and the conda environment, if it holds NVRTC or cuFFT.

    The wheels of CUDA 12 have a folder each, as nvidia/cufft. Those of CUDA 13 share nvidia/cu13.
    """
    wheels = [root for entry in sys.path if os.path.isabs(entry) for root in sorted(Path(entry).glob("nvidia/*"))]
    found = [
        str(root)
        for root in (*wheels, Path(sys.prefix))
        if any(any(root.glob(f"lib/lib{name}.so.*")) for name in ("nvrtc", "cufft"))
    ]
    if found:
        roots = [*filter(None, os.environ.get(VARIABLE, "").split(os.pathsep)), *found]
        os.environ[VARIABLE] = os.pathsep.join(dict.fromkeys(roots))
