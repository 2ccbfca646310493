"""The command line: ``gocuda``, or ``python -m gnuradio.gocuda``."""

import argparse
import importlib
import sys

COMMANDS = {
    "doctor": "say what was found, what is missing, and what to do about it",
    "run": "run an unmodified program, with twins in place of stock blocks",
    "convert": "put twins in place of the stock blocks of a .grc file",
    "profile": "measure this machine's devices, and store the results for choosing among them",
    "bench": "time whole programs and reference workloads beside stock GNU Radio",
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="gocuda", description="GPU twins of GNU Radio's blocks.")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        if name in sys.argv[1:2]:  # Importing the others would delay this one.
            module = importlib.import_module(f"gnuradio.gocuda.cli.{name}")
            module.add_arguments(command)
    args = parser.parse_args()
    try:
        return int(module.run(args))
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())
