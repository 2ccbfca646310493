"""`gocuda doctor` says what it found, and what to do about what it did not."""

import json

from gnuradio import gocuda

from harness import command


def test_a_working_machine_passes():
    done = command("doctor", "--json")
    findings = {finding["name"]: finding for finding in json.loads(done.stdout[done.stdout.index("[\n") :])}
    assert done.returncode == 0
    assert findings["device"]["detail"].startswith(gocuda.stats()["device"])
    assert findings["self-test"]["remedy"] == ""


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
