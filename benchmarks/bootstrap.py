"""1,000 speaker resamples of UAR, AUC and accuracy, against SciPy's vectorised bootstrap."""

import numpy as np
import pandas as pd
from common import cpu_seconds
from scipy import stats
from threadpoolctl import threadpool_limits
from voxtraits.evaluation.bootstrap import Bootstrap
from voxtraits.evaluation.metrics import METRICS

threadpool_limits(1)
rng = np.random.default_rng(0)
speakers, y = rng.integers(322, size=640), rng.integers(2, size=640)
score = rng.normal(y - 0.5)
table = pd.DataFrame(
    {
        "speaker": speakers,
        "repeat": 0,
        "fold": speakers % 5,
        "label": y,
        "margin": score,
        "prediction": score > 0,
    }
)


def ours():
    bootstrap = Bootstrap(speakers, 1000, 0)
    return [METRICS[metric].measure(bootstrap, table) for metric in ("uar", "auc", "accuracy")]


def scipys():
    """A speaker's clips come along with them, as weights."""
    who, order = pd.factorize(speakers)[0], np.argsort(score)
    high, is_right = y[order] == 1, ((score > 0) == y)[order]

    def statistic(drawn, axis):
        counts = np.apply_along_axis(np.bincount, axis, drawn, minlength=who.max() + 1)
        weights = counts[..., who[order]]
        highs, lows = weights * high, weights * ~high
        uar = (highs @ is_right / highs.sum(-1) + lows @ is_right / lows.sum(-1)) / 2
        auc = (highs * lows.cumsum(-1)).sum(-1) / (highs.sum(-1) * lows.sum(-1))
        return np.array([uar, auc, weights @ is_right / weights.sum(-1)])

    options = {"n_resamples": 1000, "method": "percentile", "vectorized": True, "rng": 0}
    return stats.bootstrap([np.unique(who)], statistic, **options)


fast, slow = (min(cpu_seconds(side)[0] for _ in range(5)) for side in (ours, scipys))
print(f"{fast:.4f} s against {slow:.4f} s: {slow / fast:.1f} times as fast")
print(f"SciPy's standard errors: {scipys().standard_error.round(3)}")
