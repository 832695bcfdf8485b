"""cmake --install gives a program, a man page and a CMake package that work outside the checkout."""

import json
import math
import re
import shutil
import subprocess

import support

BUILD = support.PROGRAM.parent


def cmake(*args):
    done = subprocess.run(["cmake", *map(str, args)], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def toolchain():
    """The compiler and MPI of this build, which a program that links its library needs too."""
    wanted = ("CMAKE_CXX_COMPILER:", "MPI_CXX_COMPILER:", "CMAKE_PREFIX_PATH:")
    cache = (BUILD / "CMakeCache.txt").read_text().splitlines()
    return [f"-D{line}" for line in cache if line.startswith(wanted)]


class Install(support.ProgramTest):
    def test_program_page_and_package(self):
        prefix = self.tmp / "prefix"
        cmake("--install", BUILD, "--prefix", prefix)
        configs = prefix / "share/doc/hopfit/configs"
        data, model = configs / "rochdale.csv", configs / "rochdale-model.txt"
        self.hopfit("fit", data, "--model", model, "--out", "installed", program=prefix / "bin/hopfit")
        page = (prefix / "share/man/man1/hopfit.1").read_text()
        self.assertIn(".SS hopfit fit", page)
        self.assertIn(".B \\-\\-formula TEXT", page)

        consumer = self.tmp / "consumer"
        source = support.ROOT / "mpi_tests/consumer"
        cmake("-S", source, "-B", consumer, f"-Dhopfit_ROOT={prefix}", *toolchain())
        cmake("--build", consumer)
        said = self.hopfit(program=consumer / "from_memory").stdout
        estimates = dict(line.split() for line in said.splitlines())
        self.assertAlmostEqual(float(estimates["smoke:cough"]), math.log(40 * 30 / (20 * 10)), places=4)
        said = self.hopfit(data, model, "linked", program=consumer / "own_communicator", ranks=3).stdout
        self.assertIn("22 parameters on 2 ranks", said)
        self.assertEqual(support.read_parameters(self.tmp / "linked"),
                         support.read_parameters(self.tmp / "installed"))
        shutil.copy(data, self.tmp)
        said = dict(line.split() for line in self.hopfit(program=consumer / "from_files").stdout.splitlines())
        asked = json.loads(self.hopfit("query", "learned", "--given", "Child=yes", "--json").stdout)
        self.assertAlmostEqual(float(said["EconActive"]), asked["marginals"]["EconActive"]["no"], places=5)
        said = dict(line.split() for line in self.hopfit(program=consumer / "from_values").stdout.splitlines())
        scored = json.loads(self.hopfit("score", "saved", data, "--json").stdout)
        self.assertAlmostEqual(float(said["score"]), scored["mean_log_likelihood"], places=4)

    def test_libraries_are_not_loaded_from_the_current_folder(self):
        (self.tmp / "libm.so.6").write_text("not a library")
        self.assertIn("hopfit", self.hopfit("--version").stdout)

    def test_the_manual_shows_the_programs_that_are_tested(self):
        shown = re.findall(r"```cpp\n(.*?)```", (support.ROOT / "docs/library.md").read_text(), re.S)
        source = support.ROOT / "mpi_tests/consumer"
        self.assertEqual(shown, [(source / f"from_{name}.cpp").read_text() for name in ("values", "memory", "files")])


if __name__ == "__main__":
    support.main()
