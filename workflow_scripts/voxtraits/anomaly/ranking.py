"""With no classes at all: how odd each clip is among the other speakers' clips."""

from collections.abc import Sequence

import numpy as np
from sklearn.model_selection import GroupKFold

from voxtraits.anomaly.detectors import Detector, Gmm, IsolationForest, OneClassSvm, rank_average
from voxtraits.anomaly.draws import MAX_CLIPS
from voxtraits.anomaly.study import CLIP_SD
from voxtraits.models.prepare import Preparer

FOLDS = 5


def oddness(x: np.ndarray, speakers: np.ndarray, blocks: Sequence[int], seed: int) -> np.ndarray:
    """The ensemble's out-of-fold score, from 0 for the most ordinary clip to 1 for the oddest."""
    detectors: list[Detector] = [Gmm(seed=seed), OneClassSvm(), IsolationForest(seed=seed)]
    scores, rng = np.empty((len(detectors), len(x))), np.random.default_rng(seed)
    folds = GroupKFold(min(FOLDS, len(set(speakers))), shuffle=True, random_state=seed)
    for train, test in folds.split(x, groups=speakers):
        preparer = Preparer(blocks, CLIP_SD)
        normal = preparer.fit_transform(x[rng.permutation(train)[:MAX_CLIPS]])
        scores[:, test] = [d.fit(normal).score(preparer.transform(x[test])) for d in detectors]
    return rank_average(list(scores), list(scores))
