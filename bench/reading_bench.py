"""Reading CSV. hopfit's time is a whole process that also fits independence and writes the model."""

import json
import random
from pathlib import Path
from typing import Iterator

from harness import Bench, Result

ANSWERS = ("strongly disagree", "disagree", "neutral", "agree", "strongly agree", "NA")


def write_survey(path: Path, rows: int, columns: int) -> Path:
    """Quoted labels with missing values, as R's write.csv leaves them."""
    generator = random.Random(1)
    cells = [answer if answer == "NA" else f'"{answer}"' for answer in ANSWERS]
    with open(path, "w", encoding="utf-8") as file:
        print(",".join(f'"q{column}"' for column in range(columns)), file=file)
        for _ in range(rows):
            print(",".join(generator.choices(cells, (10, 20, 30, 25, 13, 2), k=columns)), file=file)
    return path


def compare(bench: Bench, case: str, data: Path, dtypes: tuple[str, ...], target: float) -> Result:
    peer = bench.peer("pandas_read.py", data, *dtypes)
    seconds = bench.time("fit", data, "--formula", ".", "--method", "pseudo", "--out", "read", "--force")
    rows = json.loads((bench.work / "read" / "run.json").read_text(encoding="utf-8"))["rows"]
    if rows != peer["rows"]:
        raise AssertionError(f"hopfit read {rows} rows and pandas {peer['rows']}")
    return Result(case, seconds, f"pandas read_csv, {' or '.join(dtypes)}", peer["read"], target)


def run(bench: Bench) -> Iterator[Result]:
    wide = bench.simulate("lattice", "--lattice", "64x64", "--rows", 10_000) / "data.csv"
    yield compare(bench, "read 10,000 x 4,096 of 0/1", wide, ("uint8",), 3)
    tall = write_survey(bench.work / "survey.csv", 500_000, 16)
    yield compare(bench, "read 500,000 x 16 text labels", tall, ("category", "object"), 1.5)
