"""Reads what a block offers its callers, from Python's signatures or from pybind11's docstrings."""

import ast
import inspect
import re

import pmt

REQUIRED = inspect.Parameter.empty
# Stock's methods that Python cannot call safely, and no twin has.
TAKE_POINTERS = {"equalize"}


def parameters(function):
    """Returns the (name, default) of each argument that can be given by position, to a function or a class."""
    documented = function.__init__ if inspect.isclass(function) else function
    # Of several overloads, this finds the first.
    line = re.search(r"\w+\(self: (.*)\) -> ", documented.__doc__ or "")
    if line:
        return [_parse(argument) for argument in _split(line[1])[1:]]
    found = inspect.signature(function).parameters.values()
    # A twin's default is a tuple where stock's is a list.
    found = [(p.name, p.default) for p in found if p.kind is p.POSITIONAL_OR_KEYWORD]
    return [(name, list(default) if isinstance(default, tuple) else default) for name, default in found]


def _split(text):
    """Splits at the commas that no bracket encloses."""
    parts, depth = [""], 0
    for character in text:
        depth += (character in "[(<") - (character in "])>")
        if character == "," and depth == 0:
            parts.append("")
        else:
            parts[-1] += character
    return parts


def _parse(argument):
    name, (_, _, default) = argument.split(":")[0].strip(), argument.partition(" = ")
    member = re.fullmatch(r"<.*: (\d+)>", default)
    return name, ast.literal_eval(member[1] if member else default) if default else REQUIRED


def methods(stock_block):
    """Returns the names of the methods that a stock block adds to those of GNU Radio's base classes."""
    own = [cls for cls in type(stock_block).__mro__ if not cls.__module__.startswith(("gnuradio.gr.", "builtins"))]
    names = {name for cls in own for name in vars(cls) if name[0] != "_" and callable(getattr(cls, name))}
    return sorted(names - TAKE_POINTERS)


def getters(stock_block):
    """Returns the names of the methods that take nothing and return something."""
    found = {name: getattr(stock_block, name) for name in methods(stock_block)}
    return [name for name, method in found.items() if not parameters(method) and "-> None" not in str(method.__doc__)]


def ports(block):
    """Returns the bounds and item sizes of a block's streams, and the names of its message ports."""
    block = block.to_basic_block()
    found = {}
    for side, signature in ("inputs", block.input_signature()), ("outputs", block.output_signature()):
        # A twin bounds the streams that stock leaves unbounded, beyond what a flowgraph can allocate.
        most = signature.max_streams() if 0 <= signature.max_streams() < 4096 else "any"
        sizes = [signature.sizeof_stream_item(port) for port in range(4 if most == "any" else most)]
        found[side] = signature.min_streams(), most, sizes
    for side, names in ("messages in", block.message_ports_in()), ("messages out", block.message_ports_out()):
        found[side] = sorted(pmt.to_python(names))
    return found
