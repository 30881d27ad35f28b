"""Absurd sizes are refused by name, before they can take any memory."""

import subprocess
import sys

import pytest

ABSURD = {
    "minimize(f, box, budget=10**15)": "budget must be",
    "minimize(f, [(0, 1)] * 10**6)": "2,000 variables",
    "minimize(f, itertools.repeat((0, 1)))": "2,000 variables",
    "Optimizer(itertools.repeat((0, 1)))": "2,000 variables",
    "minimize(f, [(0, 1)] * 500, method='jade-screen')": "200 variables",
    "minimize(f, box, workers=10**6)": "workers must be",
    "minimize(f, box, budget=10**8, journal='run.csv')": "A journal holds",
    "minimize(f, box, journal='huge.csv')": "100 MB",
    "minimize(f, box, warm_start='huge.csv')": "100 MB",
    "minimize(f, box, warm_start=(everywhere, everywhere[:, 0]))": "limit is 1,000,000",
    "minimize(f, [(0, 1)] * 2000, method=JADE(surrogate='knn', archive=50_000), budget=1e8)": (
        "training set would hold"
    ),
    "JADE(population=10**9)": "population must be",
    "JADE(surrogate='knn', archive=10**9)": "archive must be",
    "Screen(batch=10**9)": "batch must be",
    "cec2013(1, dim=10**6)": "dim must be",
    "study(['jade'], [cec2013(1)], runs=10**12, budget=100)": "runs must be",
    "sweep('jade-knn', archive=range(1, 50_000), k=range(1, 20), refit_every=range(1, 10**6))": (
        "combinations"
    ),
    "load_results('huge.csv')": "100 MB",
}
SCRIPT = """
import itertools, resource, sys
import numpy as np, psutil
from sjade import *

box, everywhere = [(0, 1)] * 2, np.broadcast_to(0.5, (10**10, 2))
f = lambda x: sys.exit("evaluated")
with open("huge.csv", "wb") as sparse:
    sparse.truncate(8 * 10**9)
cap = psutil.Process().memory_info().vms + 10**9
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
for call in sys.argv[1:]:
    try:
        print("accepted", eval(call))
    except (ValueError, MemoryError) as error:
        print(repr(error))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="caps the address space as Linux does")
def test_absurd_sizes_are_refused_under_a_memory_cap(tmp_path):
    command = [sys.executable, "-c", SCRIPT, *ABSURD]
    answers = subprocess.check_output(command, cwd=tmp_path, text=True, timeout=120).splitlines()
    pairs = zip(ABSURD.items(), answers, strict=True)
    assert {call: answer for (call, cause), answer in pairs if cause not in answer} == {}
