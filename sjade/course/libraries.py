"""Our trees beside the libraries' own."""

from collections.abc import Callable
from importlib.util import find_spec
from timeit import repeat
from typing import Any

import numpy as np
import pandas as pd

from sjade.analysis.table import Table
from sjade.course.recording import Recording
from sjade.surrogates import Boosting, Forest
from sjade.surrogates.boosting import LEAST_GAIN


def beside_the_libraries(recording: Recording, generation: int) -> Table:
    """Fit each to the archive of a recorded generation, and predict that generation's offspring."""
    from sklearn.ensemble import RandomForestRegressor

    S, offspring = recording.training_set(generation, archive=20), recording[generation].offspring.x

    def row(ours: Callable[[], Any], theirs: Any) -> dict[str, float]:
        calls = [lambda: ours().predict(offspring), lambda: theirs.fit(S.X, S.y).predict(offspring)]
        gaps = np.abs(calls[0]() - calls[1]()) / S.y.std()
        ours_ms, theirs_ms = (1000 * min(repeat(call, number=1, repeat=2)) for call in calls)
        return {"mean gap (%)": 100 * gaps.mean(), "ours (ms)": ours_ms, "theirs (ms)": theirs_ms}

    forest = RandomForestRegressor(random_state=0).fit(S.X, S.y)
    counts = [np.bincount(drawn, minlength=len(S)) for drawn in forest.estimators_samples_]
    rows = {
        "Forest, on the same samples": row(
            lambda: Forest(random_state=0).fit(S.X, S.y, counts), forest
        ),
        "scikit-learn's, with another seed": row(
            lambda: RandomForestRegressor(random_state=1).fit(S.X, S.y), forest
        ),
    }
    caption = (
        f"Against RandomForestRegressor and XGBRegressor(tree_method='exact', gamma={LEAST_GAIN}), "
        f"on {len(S)} points. Gaps are in per cent of the values' standard deviation."
    )
    if find_spec("xgboost"):
        from xgboost import XGBRegressor

        rows["Boosting"] = row(
            lambda: Boosting().fit(S.X, S.y),
            XGBRegressor(tree_method="exact", gamma=LEAST_GAIN, n_jobs=1),
        )
    else:
        caption += " To compare boosting too, run: pip install xgboost"
    return Table.of(pd.DataFrame(rows).T.round(1), caption)
