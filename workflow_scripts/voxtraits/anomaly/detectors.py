"""Detectors that learn what is normal. A higher score is more anomalous."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture
from sklearn.svm import OneClassSVM

from voxtraits.models.kernel import squared_distances

MAX_COMPONENTS = 16
BIC_PATIENCE = 2


class Detector(Protocol):
    def fit(self, x: np.ndarray) -> Self: ...

    def score(self, x: np.ndarray) -> np.ndarray: ...


@dataclass
class Gmm:
    """A diagonal Gaussian mixture. Without `components`, they are added while BIC improves."""

    components: int | None = None
    variance_floor: float = 0.1
    seed: int = 0

    def fit(self, x: np.ndarray) -> Self:
        if self.components:
            self.mixture_ = self._mixture(x, min(self.components, len(x)))
            return self
        best = np.inf
        for components in range(1, min(MAX_COMPONENTS, len(x)) + 1):
            mixture = self._mixture(x, components)
            if (bic := mixture.bic(x)) < best:
                best, self.mixture_ = bic, mixture
            elif components - self.mixture_.n_components >= BIC_PATIENCE:
                break
        return self

    def score(self, x: np.ndarray) -> np.ndarray:
        return -self.mixture_.score_samples(x)

    def _mixture(self, x: np.ndarray, components: int) -> GaussianMixture:
        mixture = GaussianMixture(
            components,
            covariance_type="diag",
            reg_covar=self.variance_floor,
            random_state=self.seed,
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            return mixture.fit(x)


@dataclass
class OneClassSvm:
    """The score is the distance beyond the boundary. `gamma` is times 1 / dimensions."""

    gamma: float = 0.25
    nu: float = 0.5
    kernel: str = "rbf"

    def fit(self, x: np.ndarray) -> Self:
        self.rows_ = x
        self.svm_ = OneClassSVM(kernel="precomputed", nu=self.nu).fit(self._kernel(x))
        return self

    def score(self, x: np.ndarray) -> np.ndarray:
        return -self.svm_.decision_function(self._kernel(x))

    def _kernel(self, x: np.ndarray) -> np.ndarray:
        gamma = self.gamma / x.shape[1]
        if self.kernel == "sigmoid":
            return np.tanh(gamma * (x @ self.rows_.T))
        return np.exp(-gamma * squared_distances(x, self.rows_))


@dataclass
class IsolationForest:
    """Liu, Ting and Zhou 2008, with all trees grown together, one level at a time.

    The study fits thousands of small forests, and tree by tree nearly all of that is overhead.
    """

    trees: int = 100
    sample_share: float = 1.0
    seed: int = 0

    def fit(self, x: np.ndarray) -> Self:
        rng = np.random.default_rng(self.seed)
        self.size_ = int(np.clip(self.sample_share * len(x), 2, 256))
        rows = rng.random((self.trees, len(x))).argsort(axis=1)[:, : self.size_].ravel()
        nodes, count = np.arange(self.trees).repeat(self.size_), self.trees
        self.levels_, depth = [], np.zeros(count)
        for _ in range(int(np.ceil(np.log2(self.size_)))):
            feature = rng.integers(x.shape[1], size=count)
            values = x[rows, feature[nodes]].astype(float)
            low, high = np.full(count, values.max()), np.full(count, values.min())
            np.minimum.at(low, nodes, values)
            np.maximum.at(high, nodes, values)
            # A node with nothing to split sends every row left, at no cost in depth.
            cut = np.where(low < high, low + rng.random(count) * (high - low), np.inf)
            self.levels_.append((feature, cut))
            nodes, count = 2 * nodes + (values > cut[nodes]), 2 * count
            depth = (depth + (low < high)).repeat(2)
        self.length_ = (
            depth + _average_path(np.arange(self.size_ + 1))[np.bincount(nodes, None, count)]
        )
        return self

    def score(self, x: np.ndarray) -> np.ndarray:
        nodes, rows = np.arange(self.trees)[:, None].repeat(len(x), axis=1), np.arange(len(x))
        for feature, cut in self.levels_:
            nodes = 2 * nodes + (x[rows, feature[nodes]] > cut[nodes])
        return 2 ** -(self.length_[nodes].mean(axis=0) / _average_path(np.array(self.size_)))


def _average_path(size: np.ndarray) -> np.ndarray:
    """The mean depth of an unsuccessful search in a binary search tree."""
    n = np.maximum(size, 2)
    return np.where(size > 2, 2 * (np.log(n - 1) + np.euler_gamma) - 2 * (n - 1) / n, size == 2)


def rank_average(scores: Sequence[np.ndarray], references: Sequence[np.ndarray]) -> np.ndarray:
    """The ensemble: the mean of each detector's rank among its own scores of reference clips."""
    ranks = [
        np.interp(score, np.sort(reference), np.linspace(0, 1, len(reference)))
        for score, reference in zip(scores, references, strict=True)
    ]
    return np.mean(ranks, axis=0)
