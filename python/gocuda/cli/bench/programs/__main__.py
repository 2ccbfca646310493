"""Runs one program, on stock or on the twins, and writes what its flowgraph took and gave to a file of JSON."""

import importlib
import json
import sys
import time
from pathlib import Path
from typing import Any

from gnuradio import gocuda, gr


def main(name: str, side: str, scale: str, path: str) -> None:
    found: dict[str, Any] = {}

    def run(tb: gr.top_block) -> None:
        wall, cpu = time.perf_counter(), time.process_time()
        tb.run()
        found.update(seconds=time.perf_counter() - wall, cpu_seconds=time.process_time() - cpu)
        if side == "gocuda" and (faults := gocuda.errors()):
            sys.exit("; ".join(faults))

    if side == "gocuda":
        gocuda.enable(report=False)
    found["figures"] = importlib.import_module(f"{__package__}.{name}").main(float(scale), run)
    found["stats"] = {key: it for key, it in gocuda.stats().items() if key != "device"} if side == "gocuda" else {}
    Path(path).write_text(json.dumps(found))


if __name__ == "__main__":
    main(*sys.argv[1:])
