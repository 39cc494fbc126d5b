"""The anomaly study with scikit-learn's estimators and metrics swapped in, and the GMM gap."""

from dataclasses import dataclass
from unittest.mock import patch

import numpy as np
import pandas as pd
from common import cpu_seconds, data
from sklearn import ensemble, metrics, svm
from threadpoolctl import threadpool_limits
from voxtraits.anomaly import study
from voxtraits.anomaly.detectors import Gmm

# The forward selection runs in one draw of six, as in the whole study.
DRAWS = 6


@dataclass
class PlainForest:
    seed: int = 0

    def fit(self, x):
        self.model = ensemble.IsolationForest(random_state=self.seed).fit(x)
        return self

    def score(self, x):
        return -self.model.score_samples(x)


@dataclass
class PlainSvm:
    gamma: float
    nu: float

    def fit(self, x):
        self.model = svm.OneClassSVM(gamma=self.gamma / x.shape[1], nu=self.nu).fit(x)
        return self

    def score(self, x):
        return -self.model.decision_function(x)


threadpool_limits(1)
meta = pd.read_csv(data() / "spc/Metadata/Metadata.csv", index_col=0)
files = sorted(data().glob("spc/Personality_Scores/*.csv"))
ratings = np.stack([pd.read_csv(file, index_col=0).loc[meta.index] for file in files], axis=2)
sets = {"bf5": ratings.mean(axis=2), "bf55": ratings.reshape(len(meta), -1).astype(float)}
anomalous, speakers = (meta["Status"] != "J").to_numpy(), meta["Speaker_ID"].to_numpy()


def whole():
    with patch.object(study, "SELECTION_DRAWS", 1):
        for x in sets.values():
            study.Study(x, range(x.shape[1]), anomalous, speakers).run(DRAWS, 0)


ours = cpu_seconds(whole)[0]
with patch.multiple(
    study,
    IsolationForest=PlainForest,
    OneClassSvm=PlainSvm,
    auc=lambda s, y: metrics.roc_auc_score(y, s),
):
    theirs = cpu_seconds(whole)[0]
print(f"{ours:.1f} s against {theirs:.1f} s: {theirs / ours:.1f} times as fast")

for name, x in sets.items():
    setup, aucs = study.Study(x, [], anomalous, speakers, "published"), []
    for number in range(60):
        draw = setup.draw(0, number)
        for rows in (draw.train, np.flatnonzero(~anomalous)):
            train, _, test = setup.scaled(draw, rows)
            gmm = Gmm(study.PUBLISHED[name][0], 1e-6, number).fit(train)
            aucs.append(study.auc(gmm.score(test), anomalous[draw.test]))
    print(
        f"GMM on {name}: {np.mean(aucs[::2]):.3f}, "
        f"or {np.mean(aucs[1::2]):.3f} if fitted on all normal clips"
    )
