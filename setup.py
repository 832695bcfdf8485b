"""Builds the Python package's compiled module with the project's own CMake. pyproject.toml holds the rest.

CMAKE_ARGS in the environment goes to CMake, which also honours CXX and CMAKE_CXX_COMPILER_LAUNCHER.
"""

import importlib.util
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

ROOT = Path(__file__).resolve().parent
# At the depth of build/, so that a compiler cache finds the same commands.
BUILD = ROOT / "build-python"


def version() -> str:
    return re.findall(r"project\(hopfit VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[0]


def sources() -> list[str]:
    """What a source distribution needs."""
    files = [path for folder in ("src", "include", "bindings/python/native") for path in (ROOT / folder).rglob("*")]
    return ["CMakeLists.txt", "bindings/python/CMakeLists.txt",
            *sorted(str(path.relative_to(ROOT)) for path in files if path.is_file())]


def cmake_options() -> list[str]:
    options = ["-DHOPFIT_PYTHON_MODULE=ON", "-DHOPFIT_MPI=OFF", "-DHOPFIT_PROGRAM=OFF", "-DHOPFIT_TESTS=OFF",
               "-DCMAKE_UNITY_BUILD=ON", "-U*Python_*", "-Upybind11_DIR", f"-DPython_EXECUTABLE={sys.executable}"]
    if shutil.which("ninja") and not (BUILD / "CMakeCache.txt").exists():
        options.append("-GNinja")
    if importlib.util.find_spec("pybind11"):  # otherwise CMake finds the system's
        options.append(f"-Dpybind11_DIR={importlib.import_module('pybind11').get_cmake_dir()}")
    return options + shlex.split(os.environ.get("CMAKE_ARGS", ""))


class CMakeBuild(build_ext):
    def build_extension(self, extension: Extension) -> None:
        if not shutil.which("cmake"):
            sys.exit("hopfit needs CMake and some C++ libraries to build; docs/python.md lists them")
        os.environ["CCACHE_BASEDIR"] = str(ROOT)  # pip builds a git URL in a new folder each time
        jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(os.cpu_count() or 1)
        subprocess.run(["cmake", "-S", str(ROOT), "-B", str(BUILD), *cmake_options()], check=True)
        subprocess.run(["cmake", "--build", str(BUILD), "--target", "hopfit_python", "--parallel", jobs], check=True)
        module = Path(self.get_ext_fullpath(extension.name))
        module.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(BUILD / "bindings" / "python" / module.name, module)


setup(version=version(), ext_modules=[Extension("hopfit._core", sources())], cmdclass={"build_ext": CMakeBuild},
      options={"build": {"build_base": "build-python/setuptools"}})
