"""``gocuda run``: runs an unmodified GNU Radio program, with twins in place of stock blocks."""

import argparse
import atexit
import builtins
import os
import shutil
import sys
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType

# Nothing here may import GNU Radio, whose log gr_log must open.
from . import gr_log
from .output import refuse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [-h] [--strict] [--keep NAME]... [--explain FILE] script.py [argument ...]"
    add = parser.add_argument
    add("--strict", action="store_true", help="make it an error if a twin cannot serve a call")
    add("--keep", action="append", default=[], metavar="NAME", help="leave a family or a block alone: fir_filter")
    add("--explain", type=Path, metavar="FILE", help="time the stages, and draw the plan: .svg, .png, .pdf or .dot")
    add(
        "program",
        nargs=argparse.REMAINDER,
        metavar="script.py",
        help="a Python file, here or on PATH, and its arguments",
    )


def run(args: argparse.Namespace) -> int:
    """Returns the program's exit status, or 1 if it claims success though a fault ended one of its flowgraphs."""
    argv = args.program[1:] if args.program[:1] == ["--"] else args.program
    if not argv:
        return refuse("run", "give a Python program to run")
    gr_log.open_off_stdout()
    from .._core import loader
    from .._swap.swapper import enable

    path = argv[0] if os.path.exists(argv[0]) else shutil.which(argv[0]) or argv[0]
    try:
        source = Path(path).read_bytes()
        if args.explain:
            from .._core import plan_graph

            plan_graph.check(args.explain)
        enable(strict=args.strict, keep=args.keep)
    except OSError as error:
        return refuse("run", f"{path}: {error.strerror}")
    except (ValueError, RuntimeError) as error:
        return refuse("run", error)
    if args.explain:
        plan_graph.time_stages()
        atexit.register(_draw, args.explain.absolute(), os.getpid())

    main = _become_main(path, argv[1:])
    try:
        exec(compile(source, str(main.__file__), "exec", dont_inherit=True), vars(main))
    except SystemExit as request:
        if request.code not in (None, 0):
            raise
    except Exception as error:
        trace = error.__traceback__ and error.__traceback__.tb_next  # from the program's first frame
        sys.excepthook(type(error), error.with_traceback(trace), trace)
        return 1
    return 1 if loader.loaded() and loader.errors() else 0


def _draw(path: Path, pid: int) -> None:
    """Draws the last flowgraph that started. A child that the program forked draws nothing."""
    from .._core import plan_graph, wiring

    if os.getpid() != pid:
        return
    try:
        if wirings := wiring.Wiring.recorded():
            plan_graph.draw(path, wirings[-1])
        else:
            refuse("run", f"no flowgraph with a twin started, so there is no {path.name}")
    except (OSError, ValueError, RuntimeError) as error:
        refuse("run", error)


def _become_main(path: str, arguments: list[str]) -> ModuleType:
    """Sets the interpreter up as ``python path`` does. Unlike with runpy, that lasts for threads and exit handlers."""
    main = ModuleType("__main__")
    file = os.path.abspath(path)
    vars(main).update(__file__=file, __builtins__=builtins, __loader__=SourceFileLoader("__main__", file))
    sys.modules["__main__"] = main
    sys.argv = [path, *arguments]
    if not getattr(sys.flags, "safe_path", False):
        sys.path[0] = os.path.dirname(os.path.realpath(path))
    return main
