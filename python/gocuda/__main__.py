"""The command line: ``gocuda``, or ``python -m gnuradio.gocuda``."""

import argparse
import sys

from .cli import bench, convert, doctor, profile, run

COMMANDS = {
    "doctor": (doctor, "say what was found, what is missing, and what to do about it"),
    "run": (run, "run an unmodified program, with twins in place of stock blocks"),
    "convert": (convert, "put twins in place of the stock blocks of a .grc file"),
    "profile": (profile, "measure this machine's devices, and store the results for choosing among them"),
    "bench": (bench, "time the reference workloads beside stock GNU Radio"),
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="gocuda", description="GPU twins of GNU Radio's blocks.")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, (module, summary) in COMMANDS.items():
        sentence = f"{summary[0].upper()}{summary[1:]}."
        module.add_arguments(commands.add_parser(name, help=summary, description=sentence))
    args = parser.parse_args()
    try:
        return int(COMMANDS[args.command][0].run(args))
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())
