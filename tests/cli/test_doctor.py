"""`gocuda doctor` says what it found, and what to do about what it did not."""

import json
import sys

from gnuradio import gocuda

from harness import command
from harness.process import run_in


def test_a_working_machine_passes():
    done = command("doctor", "--json")
    findings = {finding["name"]: finding for finding in json.loads(done.stdout[done.stdout.index("[\n") :])}
    assert done.returncode == 0
    assert findings["device"]["detail"].startswith(gocuda.stats()["device"])
    assert findings["self-test"]["remedy"] == ""


def test_the_log_stays_out_of_the_json(tmp_path):
    log = {"GOCUDA_DEVICE": "auto", "GR_CONF_LOG_LOG_FILE": "stdout", "GR_CONF_LOG_LOG_LEVEL": "info"}
    printed = run_in(tmp_path, sys.executable, "-m", "gnuradio.gocuda", "doctor", "--json", **log)
    assert json.loads(printed)[-1]["name"] == "self-test"


def test_the_help_keeps_its_capitals():
    assert "Time whole programs and reference workloads beside stock GNU Radio." in command("bench", "--help").stdout


def test_a_missing_compiler_gets_a_remedy():
    done = command("doctor", GOCUDA_DEVICE="cpu", GOCUDA_CC="no-such-compiler")
    assert done.returncode == 1
    assert "missing C compiler" in done.stdout
    assert "Install gcc" in done.stdout


def test_a_device_that_does_not_exist_gets_a_remedy():
    done = command("doctor", GOCUDA_DEVICE="cuda:99")
    assert done.returncode == 1
    assert "cannot open device cuda:99" in done.stdout
    assert "set GOCUDA_DEVICE" in done.stdout
