"""bundle.py WHEEL FOLDER: writes a copy of the wheel that holds its shared libraries, and their licences.

Each library gets a name of its own, so that it never stands in for another package's copy. This needs patchelf, and
takes the licences from Debian's packages.
"""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

# Every Linux system with Python has these, as the manylinux standard holds.
SYSTEM = re.compile(r"lib(c|m|dl|rt|pthread|stdc\+\+|gcc_s|z)\.so|ld-linux")
# Packages whose headers are compiled into the module.
HEADERS = ("libboost*-dev", "libeigen3-dev", "libhwy-dev", "libxxhash-dev", "nlohmann-json3-dev", "pybind11-dev")
COMMON_LICENCES = Path("/usr/share/common-licenses")


def run(*command: object) -> str:
    return subprocess.run([str(word) for word in command], check=True, stdout=subprocess.PIPE, text=True).stdout


def own_libraries(module: Path) -> dict[str, Path]:
    found = re.findall(r"(\S+) => (/.*) \(0x", run("ldd", module))
    return {name: Path(path).resolve() for name, path in found if not SYSTEM.match(name)}


def private_name(name: str) -> str:
    return name.replace(".so", "-hopfit.so", 1)


def add_libraries(module: Path, libraries: dict[str, Path]) -> None:
    folder = module.parent / ".libs"
    folder.mkdir()
    copies = [Path(shutil.copy(path, folder / private_name(name))) for name, path in libraries.items()]
    for copy in copies:
        run("patchelf", "--set-soname", copy.name, copy)
    for binary in [module, *copies]:
        for name in set(run("patchelf", "--print-needed", binary).split()) & set(libraries):
            run("patchelf", "--replace-needed", name, private_name(name), binary)
            run("patchelf", "--set-rpath", "$ORIGIN/.libs" if binary == module else "$ORIGIN", binary)


def add_licences(folder: Path, libraries: dict[str, Path]) -> None:
    folder.mkdir(parents=True)
    # Debian may list a file of /usr/lib under /lib.
    owners = [run("dpkg-query", "--search", f"*/{path.parent.name}/{path.name}").split(":")[0]
              for path in libraries.values()]
    listed = run("dpkg-query", "--show", "--showformat", "${Package} ${db:Status-Status}\n", *HEADERS)
    headers = re.findall(r"^((?!libboost)\S+|libboost[\d.]+-dev) installed$", listed, re.M)
    for package in owners + headers:
        notice = Path("/usr/share/doc", package, "copyright").read_text()
        (folder / f"{package}.txt").write_text(notice)
        for name in re.findall(rf"{COMMON_LICENCES}/([\w.-]*\w)", notice):
            if (COMMON_LICENCES / name).exists():
                shutil.copy(COMMON_LICENCES / name, folder / f"{name}.txt")


def main(wheel: str, destination: str) -> None:
    with tempfile.TemporaryDirectory() as work:
        run(sys.executable, "-m", "wheel", "unpack", "--dest", work, wheel)
        (root,) = Path(work).iterdir()
        (module,), (metadata,) = root.glob("hopfit/_core*.so"), root.glob("*.dist-info")
        libraries = own_libraries(module)
        add_libraries(module, libraries)
        add_licences(metadata / "licenses" / "bundled", libraries)
        run(sys.executable, "-m", "wheel", "pack", "--dest-dir", destination, root)


if __name__ == "__main__":
    main(*sys.argv[1:])
