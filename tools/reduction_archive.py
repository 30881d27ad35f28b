"""Does thinning a surrogate's training set pay? Writes data/reduction/archive.csv."""

from collections.abc import Iterator
from itertools import product
from time import process_time

import numpy as np
import pandas as pd

import sjade
from sjade.analysis.reduction import thinning_table
from sjade.reduction import MergeReducer, PrototypeReducer, RandomReducer
from sjade.studies.photovoltaic import RESULTS
from sjade.surrogates import Forest
from sjade.surrogates.reduced import Reduced

FUNCTIONS, DIM, BUDGET, RUNS = (1, 6, 11), 10, 600, 6
SURROGATES = {
    "no model": None,
    "all rows": Forest(),
    "prototypes": Reduced(Forest(), PrototypeReducer(keep=0.25)),
    "merge": Reduced(Forest(), MergeReducer(np.inf, keep=0.25)),
    "random": Reduced(Forest(), RandomReducer(keep=0.25)),
    "fewer trees": Forest(trees=25),
}


def runs() -> Iterator[dict[str, object]]:
    for number, seed, method in product(FUNCTIONS, range(RUNS), SURROGATES):
        problem, start = sjade.cec2013(number, dim=DIM), process_time()
        settings = sjade.JADE(surrogate=SURROGATES[method])
        result = sjade.minimize(problem, method=settings, budget=BUDGET, seed=seed, progress=False)
        yield {
            "problem": problem.name,
            "method": method,
            "run": seed,
            "error": result.fun - problem.optimum,
            "seconds": round(process_time() - start, 4),
        }


if __name__ == "__main__":
    # Compile and import first, so that no run is charged for it.
    for surrogate in SURROGATES.values():
        sjade.minimize(sjade.cec2013(1, dim=DIM), method=sjade.JADE(surrogate=surrogate), budget=60)
    results = pd.DataFrame(runs())
    results.to_csv(RESULTS / "archive.csv", index=False)
    print(thinning_table(results).round(1))
