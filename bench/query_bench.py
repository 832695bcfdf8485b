"""All marginals of the UAI 2014 models, against pyAgrum, which must also give the same answers.

Both read hopfit's export, since pyAgrum misreads the originals' ascending scopes. Set AGRUM_PYTHON to an
interpreter that has pyagrum, which is on conda-forge.
"""

import json
import os
import sys
from typing import Iterator

from harness import Bench, Result

MODELS = ("Grids_11", "Grids_12", "Segmentation_11", "ObjectDetection_74", "CSP_12",
          "Promedus_24", "Pedigree_11")
PYTHON = os.environ.get("AGRUM_PYTHON", sys.executable)


def run(bench: Bench) -> Iterator[Result]:
    for name in MODELS:
        evidence = bench.data(f"uai/{name}.uai.evid")
        exported = bench.work / f"{name}.uai"
        bench.hopfit("export", bench.data(f"uai/{name}.uai"), "--out", exported)
        agrum = bench.peer("agrum_marginals.py", exported, evidence, python=PYTHON)
        query = ("query", exported, "--evidence", evidence, "--json")
        ours = json.loads(bench.hopfit(*query))["marginals"].values()
        gap = max(abs(p - q) for mine, theirs in zip(ours, agrum["marginals"])
                  for p, q in zip(mine.values(), theirs))
        if not gap < 1e-5:
            raise AssertionError(f"{name}: pyAgrum's marginals differ from hopfit's by {gap}")
        yield Result(f"query, {name}", bench.time(*query), "pyAgrum", agrum["seconds"], 2)
