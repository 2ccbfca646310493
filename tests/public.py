"""The public Python names, GRC ids and C declarations. Run as a program, it adds the new ones to public.txt."""

import inspect
import re
from pathlib import Path

from gnuradio import gocuda
from gnuradio.gocuda._core.twin import Twin

ROOT = Path(__file__).parent.parent
LIST = ROOT / "tests/public.txt"
HEADING = "# What users rely on. `make public` adds what is new. To break a promise, remove its line by hand.\n"


def promised():
    return {line for line in LIST.read_text().splitlines() if not line.startswith("#")}


def present():
    companion = {f"grc {path.name.removesuffix('.block.yml')}" for path in ROOT.glob("grc/**/*.block.yml")}
    return {*(f"python {line}" for line in python_names(gocuda, "gocuda")), *companion, *(f"c {line}" for line in c())}


def ours(thing):
    return getattr(thing, "__module__", "").startswith(gocuda.__name__)


def python_names(module, prefix):
    for name in getattr(module, "__all__", None) or [name for name, thing in vars(module).items() if ours(thing)]:
        thing, path = getattr(module, name), f"{prefix}.{name}"
        if name.startswith("_"):
            continue
        if inspect.ismodule(thing):
            yield from python_names(thing, path)
        elif not inspect.isclass(thing):
            yield path + signature(thing)
        else:
            yield path + (signature(thing.__init__) if ours(thing.__init__) else "")
            bases = [base for base in filter(ours, thing.__mro__) if base is not Twin]  # Every twin has its members.
            for member in {member for base in bases for member in vars(base) if member[0] != "_"} - {"stock"}:
                yield f"{path}.{member}{signature(getattr(thing, member))}"


def signature(function):
    """Leaves out annotations, whose text varies with Python's release, and a sigma that GNU Radio has dropped."""
    if not inspect.isroutine(function):
        return ""
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    if function is gocuda.ldpc_decoder.make:
        parameters = [p for p in parameters if p.name != "sigma"]
    return str(inspect.Signature([p.replace(annotation=p.empty, default=default(p)) for p in parameters]))


def default(parameter):
    """Returns a default as it reads under every GNU Radio. That of max_gain follows stock's, which has changed."""
    if parameter.name == "max_gain" and parameter.default is not parameter.empty:
        return "as stock"
    return int(parameter.default) if hasattr(type(parameter.default), "__members__") else parameter.default


def c():
    header = re.sub(r"/\*.*?\*/|#ifdef __cplusplus.*?#endif", "", (ROOT / "capi/gocuda.h").read_text(), flags=re.DOTALL)
    yield from re.findall(r"^#define \w+ .+", header, re.MULTILINE)
    for declaration in re.findall(r"(?:[^;{]|\{.*?\})+;", re.sub(r"(?m)^#.*", "", header), re.DOTALL):
        declaration = " ".join(declaration.split())
        if enumeration := re.fullmatch(r"typedef enum \{(.*)\} (\w+);", declaration):
            value = -1
            for name, given in re.findall(r"(\w+)(?: = (\d+))?", enumeration[1]):
                value = int(given or value + 1)
                yield f"{enumeration[2]} {name} = {value}"
        else:
            yield declaration


if __name__ == "__main__":
    LIST.write_text(HEADING + "".join(f"{line}\n" for line in sorted(promised() | present())))
