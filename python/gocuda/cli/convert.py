"""``gocuda convert``: puts twins in place of the stock blocks of a Companion file."""

import argparse
import os
import shutil
import tempfile
from pathlib import Path

from .output import refuse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", type=Path, metavar="in.grc", help="a flowgraph saved by Companion 3.8 or later")
    target = parser.add_mutually_exclusive_group(required=True).add_argument
    target("-o", "--output", type=Path, metavar="out.grc", help="where to write the result")
    target("--in-place", action="store_true", help="overwrite the input")


def run(args: argparse.Namespace) -> int:
    """Returns 0 if it wrote the result, even one in which nothing could be replaced."""
    try:
        from . import companion  # needs Companion and PyYAML, as no other command does
    except ImportError as error:
        return refuse("convert", f"needs GNU Radio Companion: {error}")
    output = args.output or args.input
    try:
        if args.output and output.exists() and output.samefile(args.input):
            return refuse("convert", f"{output} is the input; give --in-place to overwrite it")
        with args.input.open("rb") as file:
            result = companion.convert(file.read(companion.MAX_BYTES + 1), companion.Library())
        _write(output, result.content)
    except OSError as error:
        return refuse("convert", f"{error.filename or output}: {error.strerror}")
    except companion.ConversionError as error:
        return refuse("convert", f"{args.input}: {error}")

    for name, key in result.replaced:
        print(f"replaced  {name} ({key})")
    for name, key, reason in result.left:
        print(f"left      {name} ({key}): {reason}")
    print(f"{output}: {len(result.replaced)} replaced, {len(result.left)} left")
    return 0


def _write(path: Path, content: bytes) -> None:
    """Replaces an existing file atomically, so that a failed write leaves it as it was."""
    if not (path.is_file() and os.access(path, os.W_OK)):
        path.write_bytes(content)
        return
    path = path.resolve()
    with tempfile.TemporaryDirectory(prefix=".gocuda-", dir=path.parent) as folder:
        partial = Path(folder, path.name)
        partial.write_bytes(content)
        shutil.copymode(path, partial)
        partial.replace(path)
