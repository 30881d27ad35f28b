"""Incremental forest and boosting beside a refit from scratch: time, and the error they end at.

The errors come from the shipped studies, which hold both kinds of run for the same seeds.
"""

import time

from scipy.stats import gmean
from threadpoolctl import threadpool_limits

import sjade
from sjade.analysis import compare

FUNCTIONS, BUDGET = (2, 12, 22), 2_000  # one unimodal, one multimodal, one composition


def seconds(method: sjade.JADE) -> float:
    sjade.minimize(sjade.cec2013(1), method=method, budget=21)
    started = time.process_time()
    for number in FUNCTIONS:
        sjade.minimize(sjade.cec2013(number), method=method, budget=BUDGET, seed=1, progress=False)
    return time.process_time() - started


def main() -> None:
    models, archives = sjade.load_results("models"), sjade.load_results("archives")
    for model in ("rf", "xgboost"):
        scratch, incremental = (
            seconds(sjade.JADE(surrogate=model, refit=refit))
            for refit in ("scratch", "incremental")
        )
        print(
            f"{model}: {scratch:.1f} s from scratch, "
            f"{incremental:.2f} s incremental: {scratch / incremental:.1f}×"
        )
        both = models.select(f"jade-{model}") + archives.select(f"jade-{model} refit=incremental")
        rows = compare(both, baseline=f"jade-{model}", budget=BUDGET)
        ratios = rows["median"].clip(1e-8) / rows["baseline_median"].clip(1e-8)
        print(
            f"  median error, incremental over scratch: {gmean(ratios):.2f} "
            f"(geometric mean over {len(rows)} functions; lower on {(ratios < 1).sum()}; "
            f"{rows['runs'].min()} and {rows['baseline_runs'].min()} runs)",
            flush=True,
        )


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
