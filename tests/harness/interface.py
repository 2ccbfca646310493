"""Reads what a block offers its callers, from Python's signatures or from pybind11's docstrings."""

import ast
import inspect
import itertools
import re

import pmt
from gnuradio import gr

REQUIRED = inspect.Parameter.empty
# Stock's methods that Python cannot call safely, and no twin has.
TAKE_POINTERS = {"equalize", "work"}
# A twin forwards to one of these, and so has their methods as they are.
FORWARDED = {"basic_block", "block", "hier_block2", "hier_block2_pb"}
# Until their setters are called, these getters of stock's read memory that nothing has written.
UNDEFINED = {("cfo_model", "std_dev"), ("dynamic_channel_model", "cfo_dev_std")}
# Numbers that bring a twin's derived values to their extremes.
EXTREMES = -1e9, -1, 0, 1e-30, 1e-3, 1, 2, 1000, 1e9, 1e18, 1e30


def parameters(function):
    """Returns the (name, default) of each argument that can be given by position, to a function or a class."""
    documented = function.__init__ if inspect.isclass(function) else function
    # Of several overloads, this finds the first.
    line = re.search(r"\w+\((\w+: .*)\) -> ", documented.__doc__ or "")
    if line:
        return [_parse(argument) for argument in _split(line[1]) if not argument.startswith("self: ")]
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


def lacking(ours, theirs):
    """Returns the public attributes of a stock block or class, inherited ones too, that its twin does not have."""
    return [name for name in dir(theirs) if name[0] != "_" and name not in TAKE_POINTERS and not hasattr(ours, name)]


def methods(stock_block):
    """Returns the names of a stock block's own methods, and of those that it inherits from any class not FORWARDED."""
    own = [cls for cls in type(stock_block).__mro__ if cls.__name__ not in FORWARDED]
    names = {name for cls in own for name in vars(cls) if name[0] != "_" and callable(getattr(cls, name))}
    return sorted(names - TAKE_POINTERS - {"check_topology"})  # the scheduler's, where a binding misnames an argument


def counts(block):
    """Returns a fixed-rate block's conversions between input and output counts, for a few counts."""
    return [(block.fixed_rate_ninput_to_noutput(n), block.fixed_rate_noutput_to_ninput(n)) for n in (0, 1, 100, 1001)]


def getters(stock_block):
    """Returns the names of the methods that take nothing and return something."""
    found = {name: getattr(stock_block, name) for name in methods(stock_block)}
    found = {name: method for name, method in found.items() if (type(stock_block).__name__, name) not in UNDEFINED}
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


def settings(block):
    """Returns the getter of each of a twin's setters that has one, by the setter's name."""
    found, common = {}, {*dir(gr.gr_python.block), *dir(gr.gr_python.hier_block2_pb)}
    for name in (name for name in dir(block) if name.startswith(("set_", "update_")) and name not in common):
        subject = name.partition("_")[2]
        getter = getattr(block, subject, None) or getattr(block, f"get_{subject}", None)
        if callable(getter) and len(parameters(getattr(block, name))) == 1:
            found[name] = getter
    if type(block).__name__ == "msk_timing_recovery_cc":  # as in stock, its get_sps gives half of what was set
        found["set_sps"] = lambda: 2 * block.get_sps()
    if "set_access_code" in found:  # as in stock, the getter gives a number and the setter takes its digits
        found["set_access_code"] = lambda: f"{block.access_code():b}"
    return found


def assert_restores(make):
    """Each setter takes what its getter gives: in a new twin, and once any one setter has taken an extreme value."""
    names = settings(make())
    for first, value in [(None, None), *itertools.product(names, EXTREMES)]:
        block = make()
        try:
            if first:
                getattr(block, first)(value)
        except (TypeError, ValueError):
            continue
        for name, saved in [(name, getter()) for name, getter in settings(block).items()]:
            try:
                getattr(block, name)(saved)
            except (TypeError, ValueError) as error:
                raise AssertionError(f"after {first}({value}), {name} refuses {saved!r:.80}: {error}") from None
