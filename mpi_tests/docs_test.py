"""Runs the commands of the README, the tutorial and the reference pages, so that they keep working.

A fenced block in sh, r or python is run. Each line of a text block that follows must be in its output.
"""

import importlib.util
import os
import re
import shutil
import subprocess
import sys
import unittest

import support
from support import ROOT

INTERPRETERS = {
    "sh": ["bash", "-euo", "pipefail", "-c"],
    "r": ["Rscript", "-e"],
    "python": [sys.executable, "-c"],
}


def blocks(document, language):
    """Pairs of some code and the output that the document quotes for it."""
    found = re.findall(r"^```(\w*)\n(.*?)^```$", (ROOT / document).read_text(encoding="utf-8"), re.S | re.M)
    return [
        (code, following if next_kind == "text" else "")
        for (kind, code), (next_kind, following) in zip(found, [*found[1:], ("", "")])
        if kind == language
    ]


def anchors(page):
    headings = re.findall(r"^#+ (.*)$", page.read_text(encoding="utf-8"), re.M)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


class Documents(support.ProgramTest):
    def setUp(self):
        """The scratch folder looks like the repository's root, after a build."""
        super().setUp()
        self.write("folder", str(self.tmp))
        shutil.copytree(support.CONFIGS, self.tmp / "configs")
        (self.tmp / "build").mkdir()
        (self.tmp / "build" / "hopfit").symlink_to(support.PROGRAM.resolve())
        (self.tmp / "build" / "mpirun").write_text(
            f'#!/bin/sh\nexec "{shutil.which(support.MPIEXEC)}" "$@"\n'
        )
        (self.tmp / "build" / "mpirun").chmod(0o755)

    def run_blocks(self, language, chosen):
        self.assertTrue(chosen, f"there is no {language} block to run")
        env = os.environ | support.LOCAL_MPI | {"PATH": f"{self.tmp / 'build'}:{os.environ['PATH']}"}
        for code, quoted in chosen:
            if language == "sh":  # a change of folder holds for the blocks that follow
                code += f"pwd > '{self.tmp}/folder'"
            done = subprocess.run(
                [*INTERPRETERS[language], re.sub(r"(?m)^\./run .*", "", code)],
                cwd=(self.tmp / "folder").read_text().strip(),
                env=env,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                timeout=120,
            )
            self.assertEqual(done.returncode, 0, f"{code}\n{done.stdout}\n{done.stderr}")
            for line in quoted.splitlines():
                self.assertIn(
                    " ".join(line.removesuffix("...").split()),
                    " ".join((done.stdout + done.stderr).split()),
                    code,
                )

    def follow_tutorial(self, *languages):
        for language in languages:
            self.run_blocks(language, blocks("docs/tutorial.md", language))

    def test_readme(self):
        self.run_blocks("sh", [block for block in blocks("README.md", "sh") if "hopfit " in block[0]])

    def test_reference_pages(self):
        for page in ("fitting", "tables", "learning", "groups", "using-models", "simulating"):
            with self.subTest(page):
                self.run_blocks("sh", blocks(f"docs/{page}.md", "sh"))

    def test_links_lead_to_files_and_headings(self):
        for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
            for path, anchor in re.findall(r"\]\(([^):#]*)#?([^):]*)\)", page.read_text(encoding="utf-8")):
                target = page.parent / path if path else page
                with self.subTest(f"{page.name}: {path}#{anchor}"):
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors(target))

    def test_tutorial(self):
        self.follow_tutorial("sh")

    @unittest.skipUnless(shutil.which("Rscript"), "R is not installed")
    def test_tutorial_in_r(self):
        self.follow_tutorial("sh", "r")

    @unittest.skipUnless(importlib.util.find_spec("pandas"), "pandas is not installed")
    def test_tutorial_in_pandas(self):
        self.follow_tutorial("sh", "python")


if __name__ == "__main__":
    support.main()
