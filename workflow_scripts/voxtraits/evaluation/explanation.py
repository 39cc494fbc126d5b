"""Which named features go with a trait."""

import numpy as np
import pandas as pd

from voxtraits.evaluation.protocol import cross_validate
from voxtraits.evaluation.splits import TEST, each_fold
from voxtraits.evaluation.task import Learner, Task

MAX_ROWS = 300
SHUFFLES = 2


def explain(task: Task, names: list[str], folds: pd.DataFrame, seed: int) -> pd.DataFrame:
    """`importance` is the held-out correlation that ridge loses when a feature is shuffled.

    `correlation` is Spearman's, over speakers' means so that no speaker counts twice.
    """
    folds, rng = folds.query("repeat == 0"), np.random.default_rng(seed)
    outcome = cross_validate(Learner("ridge", {"alpha": [0.3], "gamma": ["auto"]}), task, folds)
    losses = []
    for pipeline, (_, roles) in zip(outcome.pipelines, each_fold(folds), strict=True):
        rows = rng.permutation(np.flatnonzero(task.roles(roles) == TEST))[:MAX_ROWS]
        # One copy of the test rows for each feature to be shuffled in, and one left whole.
        copies = np.tile(task.x[rows], (len(names) + 1, 1, 1))
        for _ in range(SHUFFLES):
            for column in range(len(names)):
                rng.shuffle(copies[column, :, column])
            margins = pipeline.margin(copies.reshape(-1, len(names))).reshape(len(copies), -1)
            correlations = np.corrcoef(task.target[rows], margins)[0, 1:]
            losses.append(correlations[-1] - correlations[:-1])
    by_fold = np.reshape(losses, (-1, SHUFFLES, len(names))).mean(axis=1)
    speakers = task.clips["speaker"].to_numpy()
    means = pd.DataFrame(task.x).groupby(speakers).mean().rank()
    with np.errstate(invalid="ignore", divide="ignore"):
        correlation = means.corrwith(pd.Series(task.target).groupby(speakers).mean().rank())
    table = {"feature": names, "importance": by_fold.mean(axis=0), "sd": by_fold.std(axis=0)}
    return pd.DataFrame(table).assign(correlation=correlation)
