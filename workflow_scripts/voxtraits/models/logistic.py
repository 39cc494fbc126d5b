"""Logistic regression, the baseline of Mohammadi and Vinciarelli 2012."""

import numpy as np
from sklearn.linear_model import LogisticRegression

from voxtraits.models.base import Model, Rows


class Logistic(Model):
    state = ("weights_", "intercept_")

    def __init__(self, C: float = 1.0, balanced: bool = True) -> None:
        self.C = C
        self.balanced = balanced

    def _fit(self, train: Rows) -> None:
        model = LogisticRegression(
            C=self.C, class_weight="balanced" if self.balanced else None, max_iter=1000
        )
        model.fit(train.x, train.y)
        self.weights_, self.intercept_ = model.coef_[0], float(model.intercept_[0])

    def _score(self, x: np.ndarray) -> np.ndarray:
        return np.asarray(x @ self.weights_ + self.intercept_)
