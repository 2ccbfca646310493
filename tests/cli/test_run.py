"""`gocuda run` and `gocuda.enable`. Each test has a process of its own, as there is no way back to stock."""

import json
import os
import re
import signal
import subprocess
import sys
import textwrap

import pytest
from gnuradio.gocuda._swap import registry

from harness import command, process, python
from harness.graph import DEADLINE

IMPORTS = "from gnuradio import analog, blocks, fft, filter, gr\n"
# Stock takes any number of taps.
TOO_LONG = "filter.fir_filter_fff(1, [0.0] * (2**20 + 1))"
IS_TWIN = "def is_twin(block): return type(block).__module__.startswith('gnuradio.gocuda')\n"


@pytest.fixture
def script(tmp_path):
    def write(text):
        path = tmp_path / "program.py"
        path.write_text(IMPORTS + IS_TWIN + textwrap.dedent(text))
        return path

    return write


@pytest.fixture
def run(script):
    """Returns all that a program prints, on one line, after checking its exit status."""

    def run(text, *options, arguments=(), status=0, **environment):
        done = command("run", *options, script(text), *arguments, **environment)
        assert done.returncode == status, done.stdout
        return " ".join(done.stdout.split())

    return run


def test_every_twin_takes_its_stock_blocks_place():
    python("""
        import importlib
        from gnuradio.gocuda._swap import proxy, registry
        pairs = registry.pairs()
        everything = [getattr(module, name) for module in (gocuda, gocuda.pfb) for name in module.__all__]
        unpaired = {twin for twin in everything if hasattr(twin, "stock")} - {pair.twin for pair in pairs}
        # Earlier releases scramble only bytes.
        assert all(twin.stock.startswith("digital.additive_scrambler_") for twin in unpaired)
        gocuda.enable()
        for pair in pairs:
            module, _, name = pair.twin.stock.rpartition(".")
            found = getattr(importlib.import_module("gnuradio." + module), name)
            assert proxy.is_proxy(found) and pair.path == pair.twin.stock, pair.name
            assert hasattr(pair.stock, "make") == hasattr(pair.twin, "make"), pair.name
            assert not isinstance(found, type) or issubclass(pair.twin, found), pair.name
    """)


def test_finds_twins_in_modules_and_factories():
    python("""
        import types
        from gnuradio import digital, fec, filter
        from gnuradio.gocuda import stock
        from gnuradio.gocuda._swap.twin_index import STOCK_PATHS
        class decoder:
            stock = "fec.tpc_decoder"
            make = staticmethod(lambda *arguments: "code")
        product = [3], [43], 26, 6, 9, 3, 6, 1
        def function(points): return "function"
        function.stock = "digital.psk_constellation"
        class nested:
            stock = "filter.pfb.channelizer_hier_ccf"
            def __init__(self, channels): pass
        gocuda.a_code, gocuda.function, gocuda.module = decoder, function, types.ModuleType("module")
        gocuda.module.nested = nested
        STOCK_PATHS |= {"a_code": decoder.stock, "function": function.stock, "module.nested": nested.stock}
        gocuda.enable(strict=True)
        assert fec.tpc_decoder.make(*product) == fec.tpc_decoder_make(*product) == "code"
        assert fec.fec_python.tpc_decoder.make(*product) == "code"
        assert digital.psk_constellation(4) == "function"
        assert type(filter.pfb.channelizer_hier_ccf(4)) is nested
        assert isinstance(stock.namespace.tpc_decoder_make(*product), fec.generic_decoder)
        gocuda.enable(keep=["tpc_decoder", "psk_constellation"])
        assert isinstance(fec.tpc_decoder.make(*product), fec.generic_decoder)
        assert digital.psk_constellation(4).arity() == 4
    """)


def test_gives_the_same_samples_and_reports(script, tmp_path):
    path = script("""
        import json, sys
        import numpy as np
        tb, sink = gr.top_block(), blocks.file_sink(gr.sizeof_float, sys.argv[1])
        first, second = blocks.throttle(gr.sizeof_gr_complex, 1e9), blocks.throttle(gr.sizeof_gr_complex, 1e9)
        second.set_block_alias("second brake")
        np.exp(1j * np.sin(np.arange(4000) / 50)).astype(np.complex64).tofile(sys.argv[1] + ".in")
        tb.connect(blocks.file_source(gr.sizeof_gr_complex, sys.argv[1] + ".in"), blocks.conjugate_cc(), first, second)
        tb.connect(second, blocks.conjugate_cc(), analog.wfm_rcv(192e3, 4), blocks.throttle(gr.sizeof_float, 1e9), sink)
        tb.run()
        sink.close()
        print(json.dumps(np.fromfile(sys.argv[1], np.float32).tolist()))
    """)
    stock, ours = (
        subprocess.run(
            [sys.executable, *how, path, tmp_path / "audio"],
            capture_output=True,
            text=True,
            timeout=DEADLINE,
            check=True,
        )
        for how in ([], ["-m", "gnuradio.gocuda", "run", "--strict"])
    )
    wanted, got = (json.loads(done.stdout) for done in (stock, ours))
    assert len(wanted) == 1000
    assert got == pytest.approx(wanted, abs=1e-5)
    assert "blocks.conjugate_cc(2)" in ours.stderr
    assert ours.stderr.endswith("go up from them:\n    64 kB  throttle0, second brake: no twin\n")


def test_the_report_takes_any_alias(run):
    assert "up from them: 16 B throttle0: no twin" in run("""
        tb, twins = gr.top_block(), [blocks.conjugate_cc(), blocks.conjugate_cc()]
        twins[0].set_block_alias("left, I + Q")
        twins[1].set_block_alias("card:1")
        tb.connect(blocks.vector_source_c([1j]), twins[0], blocks.throttle(8, 1e9), twins[1], blocks.null_sink(8))
        tb.run()
    """)


def test_reaches_every_way_to_a_block(run):
    output = run("""
        from gnuradio.analog import analog_python
        from gnuradio.analog.wfm_rcv import wfm_rcv
        from gnuradio.filter import fir_filter_fff
        made = [fir_filter_fff(decimation=1, taps=[1]), analog_python.quadrature_demod_cf(1), wfm_rcv(192e3, 4)]
        made += [blocks.add_vff(2), fft.fft_vcc(8, True, []), fft.fft_vcc_rev(8, [])]
        assert all(map(is_twin, made))

        from gnuradio import digital
        assert is_twin(digital.gmsk_demod().fmdemod), "a stock hier block without a twin has twins within"

        assert isinstance(made[0], fir_filter_fff) and not isinstance(made[0], filter.fir_filter_ccf)
        assert isinstance(made[2], analog.wfm_rcv) and isinstance(made[2], gr.hier_block2)
        assert fir_filter_fff.__name__ == "fir_filter_fff"

        from gnuradio.gocuda import stock
        plain = stock.namespace.fir_filter_fff(1, [1])
        assert type(plain) is stock.find("fir_filter_fff") and not is_twin(plain) and isinstance(plain, fir_filter_fff)
        receiver = stock.namespace.wfm_rcv(192e3, 4)
        assert not any(map(is_twin, [receiver, receiver.fm_demod, receiver.deemph]))
        assert not is_twin(stock.namespace.fft_vcc(8, True, []))
        assert not is_twin(stock.namespace.gmsk_demod().fmdemod)
        assert not is_twin(stock.namespace.pfb.arb_resampler_ccf(1.5).pfb)
    """)
    assert "analog.quadrature_demod_cf(2)" in output
    assert "could not" not in output


def test_subclasses(run):
    output = run("""
        class Old(analog.wfm_rcv):
            def __init__(self):
                analog.wfm_rcv.__init__(self, 192e3, 4)
        class New(analog.wfm_rcv):
            def __init__(self, rate):
                super().__init__(rate, 4)
        for made in Old(), New(192e3):
            assert is_twin(made.fm_demod) and isinstance(made, analog.wfm_rcv)
        assert isinstance(Old(), Old) and not isinstance(Old(), New) and not isinstance(analog.wfm_rcv(192e3, 4), Old)

        class Doubler(blocks.multiply_const_ff):
            def __init__(self):
                super().__init__(2)
        assert Doubler().k() == 2
    """)
    assert "could not replace 1 block: blocks.multiply_const_ff " in output
    assert "Doubler is a subclass of it" in output


def test_a_call_that_the_twin_cannot_serve_gets_stock(run):
    output = run(f"assert not is_twin({TOO_LONG}) and not is_twin({TOO_LONG})")
    assert output.count("filter.fir_filter_fff stays stock: gocuda.fir_filter_fff: ") == 1
    assert "could not replace 2 blocks" in output


def test_strict_makes_that_an_error_and_leaves_stocks_errors(run):
    output = run(
        f"""
        from gnuradio.gocuda import stock
        def raised(call):
            try:
                call()
            except Exception as error:
                return type(error), str(error), error.__context__
        for name, arguments in ("fft_vcc", (8, True, [1, 2])), ("multiply_const_ff", ("two",)):
            ours = getattr(fft if name == "fft_vcc" else blocks, name)
            assert raised(lambda: ours(*arguments)) == raised(lambda: stock.find(name)(*arguments)) != None
        {TOO_LONG}
        """,
        "--strict",
        status=1,
    )
    assert "NoTwinError: filter.fir_filter_fff cannot be replaced: " in output


def test_a_device_that_cannot_be_opened_is_no_reason_for_stock(run):
    output = run("blocks.conjugate_cc()", status=1, GOCUDA_DEVICE="cuda:99")
    assert "cuda:99" in output
    assert "stays stock" not in output


def test_a_forked_child_gets_stock(run):
    output = run("""
        import os
        assert is_twin(blocks.conjugate_cc())
        if os.fork() == 0:
            os._exit(is_twin(blocks.conjugate_cc()))
        assert os.wait()[1] == 0
    """)
    assert "replaced 1 block" in output


def test_keep(run):
    output = run(
        """
        assert not any(map(is_twin, [filter.fir_filter_ccf(1, [1]), blocks.add_ff(), fft.fft_vcc_fwd(8, [])]))
        assert all(map(is_twin, [blocks.add_cc(), blocks.add_const_ff(1)]))
        assert is_twin(filter.freq_xlating_fir_filter_ccf(1, [1], 0, 1))
        receiver = analog.wfm_rcv(192e3, 4)
        assert is_twin(receiver.fm_demod) and not is_twin(receiver.audio_filter)
        """,
        *("--keep", "fir_filter", "--keep", "add_vff", "--keep=fft_vcc", "--keep", "analog.fm_deemph"),
    )
    assert "kept, as asked, 5 blocks: analog.fm_deemph, blocks.add_ff, " in output
    assert "iir_filter" not in output


def test_the_name_of_a_family_names_no_other():
    named = {pair.twin.stock for pair in registry.pairs() if "multiply" in pair.names()}
    assert named == {f"blocks.multiply_{suffix}" for suffix in ("cc", "ff", "ii", "ss")}


def test_the_program_is_main_with_its_own_arguments(run, tmp_path):
    (tmp_path / "neighbour.py").write_text("from gnuradio.blocks import conjugate_cc")
    output = run(
        """
        import atexit, pickle, sys
        import neighbour
        assert __name__ == "__main__" and sys.argv == [__file__, "--", "--strict", "-h", "a b"], sys.argv
        assert issubclass(neighbour.conjugate_cc, blocks.conjugate_cc)
        class Note: pass
        atexit.register(lambda: print(type(pickle.loads(pickle.dumps(Note()))).__name__, len(sys.argv)))
        atexit.register(lambda: print("engine:", "gnuradio.gocuda.native" in sys.modules))
        sys.exit(7)
        """,
        arguments=["--", "--strict", "-h", "a b"],
        status=7,
    )
    assert "engine: False Note 5" in output
    assert "gocuda: replaced no blocks" in output


def test_a_traceback_starts_in_the_program(run):
    output = run("1 / 0", status=1)
    assert "ZeroDivisionError" in output
    assert output.count("File ") == 1


def test_a_fault_fails_the_run(run, tmp_path):
    program = """
        tb = gr.top_block()
        tb.connect(blocks.vector_source_c([1j]), blocks.conjugate_cc(), blocks.vector_sink_c())
        tb.run()
    """
    broken = {"GOCUDA_DEVICE": "cpu", "GOCUDA_CC": tmp_path / "no-such-compiler", "XDG_CACHE_HOME": tmp_path}
    assert "no-such-compiler" in run(program, status=1, **broken)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "give a Python program"),
        (["no-such-program.py"], "no-such-program.py: No such file"),
        (["--keep", "fir_filtre", __file__], "did you mean fir_filter?"),
    ],
)
def test_mistakes(arguments, message):
    done = command("run", *arguments)
    assert (done.returncode, done.stdout.count("\n")) == (2, 1)
    assert message in done.stdout


@pytest.mark.parametrize(("handled", "number"), [(True, signal.SIGTERM), (False, signal.SIGINT)])
def test_signals_end_an_endless_flowgraph(script, handled, number):
    path = script(f"""
        import signal, sys, threading
        tb = gr.top_block()
        tb.connect(analog.sig_source_c(1, analog.GR_SIN_WAVE, 0.1, 1), blocks.throttle(8, 1e4), blocks.null_sink(8))
        def handler(number, frame):  # as Companion writes it
            tb.stop()
            tb.wait()
            sys.exit(0)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        if {handled}:
            signal.signal(signal.SIGTERM, handler)
        tb.start()
        threading.Timer(0.3, print, ["running"], dict(flush=True)).start()
        tb.wait()
    """)
    arguments = [sys.executable, "-m", "gnuradio.gocuda", "run", path]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as child:
        try:
            assert "running\n" in iter(child.stdout.readline, "")
            child.send_signal(number)
            _, report = child.communicate(timeout=DEADLINE)
        finally:
            child.kill()
    assert child.returncode == 0, report
    assert "analog.sig_source_c" in report


def test_a_program_that_makes_no_twin_imports_none(run):
    output = run("import sys; print(*sys.modules)")
    assert "gnuradio.gocuda._swap.swapper" in output
    assert not re.findall(r"gocuda\.(?:native|_generated|_core\.twin|hier|cli\.bench)", output)


def test_the_package_shows_its_names_before_they_are_used():
    python("""
        import pydoc
        assert {"fir_filter_ccf", "pfb", "enable", "codes"} <= set(dir(gocuda))
        assert "class wfm_rcv" in pydoc.plain(pydoc.render_doc(gocuda))
        assert not hasattr(gocuda, "nonesuch")
    """)


@pytest.mark.parametrize("setting", ["stdout", pytest.param("file", marks=pytest.mark.slow)])
def test_the_log_leaves_standard_output_alone(script, tmp_path, setting):
    log = tmp_path / "log"
    for folder in ".gnuradio", ".config/gnuradio":  # Releases differ.
        (tmp_path / folder).mkdir(parents=True)
        settings = f"[LOG]\nlog_level = info\nlog_file = {log if setting == 'file' else setting}\n"
        (tmp_path / folder / "config.conf").write_text(settings)
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("GR_", "XDG_CONFIG"))}
    arguments = sys.executable, "-m", "gnuradio.gocuda", "run", script("gr.logger('mine').warn('a line'); print(7)")
    done = process.run(*arguments, env=environment | {"HOME": str(tmp_path)})
    assert done.stdout == "7\n"
    assert ("a line" in done.stderr, log.exists() and "a line" in log.read_text()) == (
        setting != "file",
        setting == "file",
    )


def test_enable_from_code():
    output = python("""
        import sys
        from gnuradio.blocks import conjugate_cc as early
        before = early()
        gocuda.enable()
        assert "gnuradio.gocuda.native" not in sys.modules
        assert type(early()) is gocuda.conjugate_cc and isinstance(before, early)
        gocuda.enable(keep="conjugate", report=False)
        assert type(early()) is type(before)
    """)
    assert "replaced" not in output


def test_run_swaps_the_blocks_of_known_codes_alone():
    python("""
        from gnuradio import fec
        from gnuradio.gocuda import stock
        gocuda.enable(report=False)
        known = fec.cc_decoder.make(80, 7, 2, [79, 109]), fec.cc_decoder_make(80, 7, 2, polys=[79, 109])
        assert all(type(fec.decoder(code, 1, 1)) is gocuda.decoder for code in known)
        assert type(fec.extended_encoder(fec.cc_encoder_make(80, 7, 2, [79, 109]), None)) is gocuda.extended_encoder
        assert type(fec.tagged_decoder(gocuda.cc_decoder.make(80, 7, 2, [79, 109]), 1, 1)) is gocuda.tagged_decoder
        assert stock.namespace.decoder(known[0], 1, 1).name() == "fec_decoder"

        assert type(fec.decoder(fec.repetition_decoder.make(80, 3), 4, 1)) is gocuda.decoder

        other = fec.tpc_decoder.make([3], [43], 26, 6, 9, 3, 6, 1)
        assert fec.decoder(other, 4, 1).name() == "fec_decoder"
        assert type(fec.extended_decoder(other, None)) is not gocuda.extended_decoder
    """)


def test_a_damaged_alist_file_never_reaches_stock(run, tmp_path):
    (path := tmp_path / "cut.alist").write_text("3 2\n2 2\n1 2 1\n2 2\n1\n1 2")
    program = "import sys; from gnuradio import fec; fec.ldpc_H_matrix(sys.argv[1], 1)"
    assert "cut.alist' has 3 indices above 0" in run(program, arguments=[path], status=1)


def test_a_call_that_only_the_twin_takes_raises_stocks_error(run):
    program = "from gnuradio import fec; fec.extended_encoder([fec.dummy_encoder_make(8)] * 3, 'capillary', '11')"
    assert "AttributeError" in run(program, "--strict", status=1)
