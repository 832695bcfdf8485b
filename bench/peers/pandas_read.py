"""pandas_read.py DATA DTYPE...: the time of pandas' read_csv with the quickest of these types."""

import json
import sys
from functools import partial

import pandas as pd
from stopwatch import timed

if __name__ == "__main__":
    runs = [timed(partial(pd.read_csv, sys.argv[1], dtype=dtype)) for dtype in sys.argv[2:]]
    print(json.dumps({"read": min(seconds for seconds, _ in runs), "rows": len(runs[0][1])}))
