"""Lets pip install the project. CMake builds it, against the GNU Radio that this Python imports."""

import os
import re
import subprocess
import sys
from pathlib import Path

from setuptools import Distribution, setup
from setuptools.command.install import install

BUILD = "build/wheel"
PROJECT = re.search(r'project\((\S+) VERSION (\S+)[^"]*"(.*)"', Path("CMakeLists.txt").read_text())
assert PROJECT


def cmake(*arguments: str) -> None:
    # pip isolates a build through PYTHONPATH, which would hide GNU Radio.
    paths = [path for path in os.environ.get("PYTHONPATH", "").split(os.pathsep) if "pip-build-env-" not in path]
    subprocess.run(["cmake", *arguments], env={**os.environ, "PYTHONPATH": os.pathsep.join(paths)}, check=True)


class NativeDistribution(Distribution):
    def has_ext_modules(self) -> bool:
        return True


class InstallWithCMake(install):
    def run(self) -> None:
        super().run()
        # The engine goes inside the Python package.
        layout = ["-DGR_PYTHON_DIR=.", "-DCMAKE_INSTALL_LIBDIR:PATH=gnuradio/gocuda"]
        environment = [f"-DPYTHON_EXECUTABLE={sys.executable}", f"-DCMAKE_PREFIX_PATH={sys.prefix};{sys.base_prefix}"]
        cmake("-S", ".", "-B", BUILD, *layout, *environment)
        cmake("--build", BUILD, "--parallel", "2")
        for component, folder in {"module": self.install_lib, "share": self.install_data}.items():
            cmake("--install", BUILD, "--component", component, "--prefix", os.path.abspath(folder))


setup(
    name=PROJECT[1],
    version=PROJECT[2],
    description=PROJECT[3],
    long_description=Path("README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    license="GPL-3.0-or-later",
    python_requires=">=3.10",
    # NumPy is not named: GNU Radio brings the one that it was built for.
    extras_require={
        "cuda12": ["nvidia-cuda-nvrtc-cu12", "nvidia-cufft-cu12"],
        "cuda13": ["nvidia-cuda-nvrtc==13.*", "nvidia-cufft==12.*"],
    },
    entry_points={"console_scripts": ["gocuda = gnuradio.gocuda.__main__:main"]},
    packages=[],
    distclass=NativeDistribution,
    cmdclass={"install": InstallWithCMake},
)
