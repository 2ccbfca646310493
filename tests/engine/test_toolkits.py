"""NVRTC and cuFFT are found in Python's environment, and a driver that is too old is named. All three are mocks."""

import json
import re
import subprocess

import pytest

from harness import python

DRIVER = """
int cuInit(unsigned flags) { return 0; }
int cuDriverGetVersion(int *version) { *version = MAJOR * 1000 + 40; return 0; }
int cuDeviceGetCount(int *count) { *count = 1; return 0; }
int cuDeviceGetName(char *name, int length, int card) { name[0] = 'G', name[1] = 0; return 0; }
int cuDeviceGetAttribute(int *value, int which, int card) { *value = 9; return 0; }
"""
NVRTC = """
int nvrtcVersion(int *major, int *minor) { *major = MAJOR, *minor = 99; return 0; }
int nvrtcGetNumSupportedArchs(int *count) { *count = 1; return 0; }
int nvrtcGetSupportedArchs(int *list) { *list = 90; return 0; }
""" + "".join(
    f"void nvrtc{name}(void) {{}}\n"
    for name in ["CreateProgram", "CompileProgram", "DestroyProgram"]
    + [f"Get{product}{size}" for product in ("ProgramLog", "CUBIN", "PTX") for size in ("", "Size")]
)
CUFFT = "".join(f"void cufft{name}(void) {{}}\n" for name in ("Plan1d", "SetStream", "ExecC2C", "Destroy"))


def library(path, source, major):
    path.parent.mkdir(parents=True, exist_ok=True)
    build = ["cc", "-shared", "-fPIC", f"-DMAJOR={major}", f"-Wl,-soname,{path.name}", "-o", path, "-xc", "-"]
    subprocess.run(build, input=source, text=True, check=True, timeout=60)
    return str(path)


def diagnose(environment, major, then="pass", **settings):
    """Returns the findings under a driver of one CUDA, with `environment` as Python's prefix, and all that follows."""
    driver = library(environment / "libcuda.so.1", DRIVER, major)
    script = f"""
        import os, sys
        sys.prefix = {str(environment)!r}
        sys.path[:] = [sys.prefix + "/site-packages", *(p for p in sys.path if not os.path.isdir(p + "/nvidia"))]
        from gnuradio.gocuda._core import loader
        print(loader.native().diagnose())
        print(open("/proc/self/maps").read(), flush=True)
        {then}
        """
    settings |= {"CUDA_HOME": "", "GOCUDA_TOOLKITS": "", "OCL_ICD_VENDORS": environment, "LD_PRELOAD": driver}
    output = python(script, **settings)
    findings, _, maps = output[output.index("[{") :].partition("\n")
    details = {finding["name"]: finding["detail"] for finding in json.loads(findings)}
    if "NVRTC" not in details:
        pytest.skip("this build has no CUDA in it")
    return details, maps


@pytest.mark.parametrize(
    ("major", "nvrtc_root", "cufft_root"),
    [
        (12, "site-packages/nvidia/cuda_nvrtc", "site-packages/nvidia/cufft"),
        (13, "site-packages/nvidia/cu13", "site-packages/nvidia/cu13"),
        (12, ".", "."),
    ],
    ids=["wheels of CUDA 12", "wheels of CUDA 13", "conda"],
)
def test_finds_the_libraries(tmp_path, major, nvrtc_root, cufft_root):
    nvrtc = library(tmp_path / nvrtc_root / f"lib/libnvrtc.so.{major}", NVRTC, major)
    builtins = library(tmp_path / nvrtc_root / f"lib/libnvrtc-builtins.so.{major}.99", "", major)
    cufft = library(tmp_path / cufft_root / f"lib/libcufft.so.{major - 1}", CUFFT, major)
    details, maps = diagnose(tmp_path, major)
    assert (details["NVRTC"], details["cuFFT"]) == (f"{major}.99 ({nvrtc})", cufft)
    assert builtins in maps


def test_names_a_driver_that_is_too_old(tmp_path):
    details, _ = diagnose(tmp_path, 11)
    assert details["NVIDIA driver"] == "runs CUDA 11.4"
    assert "driver is too old" in details["NVRTC"]
    assert "release 525 or later" in details["NVRTC"]


def test_without_an_nvrtc_that_works_auto_takes_the_cpu_and_cuda_raises(tmp_path):
    broken = library(tmp_path / "lib/libnvrtc.so.12", "", 12)
    then = """try:
            gocuda.conjugate_cc(device="cuda")
        except RuntimeError as error:
            print(error, gocuda.stats())"""
    _, printed = diagnose(tmp_path, 12, then, GOCUDA_DEVICE="auto")
    assert f"cannot open device cuda: {broken} has no nvrtc" in printed
    assert re.search(f"using cpu .*, because {re.escape(broken)} has no nvrtc", printed)
