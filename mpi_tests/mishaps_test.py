"""Damaged models, inputs that change, and what the machine can do to a run."""

import json
import math
import os
import resource
import signal
import subprocess
import threading
import time

import support

CASES = support.SHARED / "cases" / "uai"


@support.needs_shared
class ReportedFiles(support.ProgramTest):
    def test_each_is_refused_with_its_cause(self):
        self.assert_refused("query", CASES / "pgmpy-bn.uai", naming="line 11: a row of table 2 does not sum to 1")
        self.assert_refused("query", CASES / "model.uai", "--evidence", CASES / "no-count.evid", naming="count")
        self.assert_refused("query", CASES / "all-zero.uai", naming="table 1 has only zeros")

    def test_the_evidence_is_listed(self):
        query = ("query", CASES / "model.uai", "--evidence", self.write("e", "2 0 1 2 0\n"))
        answer = json.loads(self.hopfit(*query, "--json").stdout)
        self.assertAlmostEqual(answer["log_z"], math.log(19))
        self.assertEqual(answer["evidence"], {"0": "1", "2": "0"})
        self.assertIn("Evidence: '0=1', '2=0'.", self.hopfit(*query).stdout)

    def test_released_folders_load_without_a_warning(self):
        for name in ("fitted", "learned", "simulated", "with-zeros"):
            folder = support.SHARED / "released/0.1.0" / name
            self.assertEqual(self.hopfit("export", folder, "--out", "m.uai").stderr, "")


class LostParameters(support.ProgramTest):
    def setUp(self):
        super().setUp()
        self.hopfit("simulate", "--lattice", "2x2", "--rows", 200, "--out", "truth")
        self.hopfit("fit", "truth/data.csv", "--lattice", "2x2", "--method", "exact", "--out", "m")

    def test_a_cut_line_is_refused(self):
        for folder in ("truth", "m"):
            text = (self.tmp / folder / "parameters.csv").read_text()
            six_rows = len("".join(text.splitlines(True)[:7]))
            for short in (3, 8):
                self.write(f"{folder}/parameters.csv", text[:six_rows - short])
                self.assert_refused("query", folder, naming="line 7: the file is cut short")
            self.write(f"{folder}/parameters.csv", text.rstrip())
            self.assertEqual(self.hopfit("query", folder).stderr, "")

    def test_removed_rows_give_both_counts_in_every_command(self):
        self.write("m/parameters.csv", "\n".join((self.tmp / "m/parameters.csv").read_text().splitlines()[:7]))
        data = "truth/data.csv"
        for command in (("query", "m"), ("score", "m", data), ("sample", "m", "--rows", 5, "--out", "a.csv"),
                        ("impute", "m", data, "--out", "b.csv"), ("export", "m", "--out", "c.uai"),
                        ("fitted", "m", data, "--out", "d.csv"), ("report", "m", "--out", "e.html"),
                        ("compare", "m", "m")):
            self.assertIn("lists 6 parameters, and run.json counts 8", self.hopfit(*command).stderr)


class Surroundings(support.ProgramTest):
    def test_an_input_that_changes_is_refused(self):
        data = self.write("d.csv", "a,b\n" + "x,u\ny,v\nx,v\n" * 100000)
        os.mkfifo(self.tmp / "model.txt")

        def append_while_the_model_is_read():
            with open(self.tmp / "model.txt", "w") as model, open(data, "a") as rows:
                rows.write("y,u\n")
                model.write("a,b\n")
        threading.Thread(target=append_while_the_model_is_read, daemon=True).start()
        self.assert_refused("fit", data, "--model", "model.txt", "--out", "m", naming="changed while it was being read")

    def test_an_error_that_cannot_be_written_keeps_its_exit_code(self):
        with open("/dev/full", "w") as full:
            for arguments in ([], ["fit"], ["query", "nothing"]):
                self.assertEqual(subprocess.run([support.PROGRAM, *arguments], cwd=self.tmp, stderr=full).returncode, 2)

    def test_a_signal_leaves_no_unfinished_file(self):
        for stop in (signal.SIGINT, signal.SIGTERM):
            process = support.start("pack", "-", "--out", "d.hpk", cwd=self.tmp, stdin=subprocess.PIPE,
                                    preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
            process.stdin.write("0,1\n" * 200000)
            process.stdin.flush()
            while not any(self.tmp.glob("*-input")):
                self.assertIsNone(process.poll())
                time.sleep(0.01)
            process.send_signal(stop)
            self.assertEqual(support.finish(process).returncode, -stop)
            self.assertEqual(list(self.tmp.iterdir()), [])

    def assert_refused_under(self, mount, command, naming):
        """Mounts in a namespace of its own. The data do not exist, so --out must be refused first."""
        unshare = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
        if subprocess.run([*unshare, mount], cwd=self.tmp, capture_output=True).returncode != 0:
            self.skipTest(f"this machine does not allow: {mount}")
        result = subprocess.run([*unshare, f'{mount} && exec "$0" {command}', support.PROGRAM], cwd=self.tmp,
                                capture_output=True, text=True)
        self.assertEqual(result.returncode, 2)
        self.assertIn(naming, result.stderr)

    def test_a_bind_mount_is_refused_before_the_work(self):
        (self.tmp / "m").mkdir()
        self.assert_refused_under("mount --bind m m", "fit none.csv --formula . --out m", "cannot be replaced")
        self.write("d.hpk", "")
        self.assert_refused_under("mount --bind d.hpk d.hpk", "pack none.csv --out d.hpk", "mount point")

    def test_an_overlays_lower_folder_is_refused_before_the_work(self):
        self.assert_refused_under(
            "mount -t tmpfs none . && cd \"$PWD\" && mkdir -p lower/m upper work all && "
            "mount -t overlay none -o lowerdir=lower,upperdir=upper,workdir=work,redirect_dir=nofollow all",
            "fit none.csv --formula . --out all/m", "cannot be replaced")

    def test_a_memory_limit_leads_to_the_smaller_route(self):
        size = 27  # one clique, whose table takes 1 GB
        self.write("m/variables.csv", "variable,level\n" + "".join(f"x{v},0\nx{v},1\n" for v in range(size)))
        self.write("m/parameters.csv",
                   "term,levels,estimate\n" + "".join(f"x{v}:x{w},1:1,0\n" for v in range(size) for w in range(v)))
        limited = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_AS, (800 << 20, 800 << 20))}
        answer = json.loads(self.hopfit("query", "m", "--json", "--threads", 2, **limited).stdout)
        self.assertFalse(answer["exact"])
        self.assertAlmostEqual(answer["log_z"], size * math.log(2), delta=0.05)
        self.hopfit("sample", "m", "--rows", 9, "--threads", 2, "--out", "s.csv", **limited)
        self.assertEqual(len(support.read_csv(self.tmp / "s.csv")), 9)


if __name__ == "__main__":
    support.main()
