"""Which named features go with a trait."""

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from voxtraits.evaluation.protocol import cross_validate
from voxtraits.evaluation.splits import TEST, each_fold
from voxtraits.evaluation.task import Learner, Task

MAX_ROWS = 500
SHUFFLES = 3


def explain(task: Task, names: list[str], folds: pd.DataFrame, seed: int) -> pd.DataFrame:
    """`importance` is the held-out AUC that ridge loses when a feature is shuffled.

    `correlation` is Spearman's, over speakers' means so that no speaker counts twice.
    """
    folds, rng = folds.query("repeat == 0"), np.random.default_rng(seed)
    outcome = cross_validate(Learner("ridge", {"alpha": [0.3], "gamma": ["auto"]}), task, folds)
    losses = []
    for pipeline, (_, roles) in zip(outcome.pipelines, each_fold(folds), strict=True):
        test = task.roles(roles) == TEST
        by_class = (np.flatnonzero(test & (task.y == label)) for label in (0, 1))
        rows = np.concatenate([rng.permutation(found)[: MAX_ROWS // 2] for found in by_class])
        x, y = task.x[rows], task.y[rows]
        whole, loss = _auc(pipeline.margin(x)[None], y), []
        for column in range(len(names)):
            shuffled = np.tile(x, (SHUFFLES, 1, 1))
            shuffled[:, :, column] = rng.permuted(shuffled[:, :, column], axis=1)
            loss.append(whole - _auc(pipeline.margin(np.vstack(shuffled)).reshape(SHUFFLES, -1), y))
        losses.append(loss)
    speakers = task.clips["speaker"].to_numpy()
    means = pd.DataFrame(task.x).groupby(speakers).mean().rank()
    target = task.clips["target"].fillna(task.clips["label"]).groupby(speakers).mean().rank()
    with np.errstate(invalid="ignore", divide="ignore"):
        correlation = means.corrwith(target)
    table = {"feature": names, "importance": np.mean(losses, axis=0), "sd": np.std(losses, axis=0)}
    return pd.DataFrame(table).assign(correlation=correlation)


def _auc(scores: np.ndarray, y: np.ndarray) -> float:
    """The mean over rows of scores."""
    return float((rankdata(scores, axis=1)[:, y == 1].mean() - (y.sum() + 1) / 2) / (y == 0).sum())
