"""agrum_marginals.py MODEL.uai EVIDENCE: every variable's marginal by pyAgrum, reading included."""

import json
import sys
from pathlib import Path

import pyagrum
from stopwatch import timed


def marginals(model: str, evidence: dict[int, int]) -> list[list[float]]:
    field = pyagrum.loadMRF(model)
    inference = pyagrum.ShaferShenoyMRFInference(field)
    inference.setNumberOfThreads(1)
    inference.setEvidence(evidence)
    inference.makeInference()
    return [inference.posterior(v).tolist() for v in range(field.size())]


def main(model: str, evidence_path: str) -> None:
    pairs = [int(token) for token in Path(evidence_path).read_text().split()[1:]]
    seconds, found = timed(lambda: marginals(model, dict(zip(pairs[::2], pairs[1::2]))))
    print(json.dumps({"seconds": seconds, "marginals": found}))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2])
