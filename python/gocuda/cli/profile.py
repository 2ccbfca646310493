"""``gocuda profile``: measures this machine's devices, so that ``auto`` and the filters can choose by the results."""

import argparse
import json
import sys

from .._core import loader


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Run it on an idle machine, and again after a change of hardware."


def run(args: argparse.Namespace) -> int:
    try:
        result = json.loads(loader.native().profile())
    except RuntimeError as error:
        print(error, file=sys.stderr)
        return 1
    print(f"{'device':10}{'trip, us':>10}{'copy, GB/s':>12}{'step, GB/s':>12}{'FIR transform':>15}  model")
    for name, costs in result["devices"].items():
        copy, step = (costs[f"{kind}_bytes_per_second"] / 1e9 for kind in ("copy", "step"))
        figures = f"{costs['trip_seconds'] * 1e6:10.1f}{copy:12.1f}{step:12.1f}{costs['fir_transform_cost']:15}"
        print(f"{name:10}{figures}  {costs['model']}")
    print(f"stored in {result['path']}")
    return 0
