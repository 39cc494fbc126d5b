"""From raw features to a model's input, with everything learned from training rows."""

from collections.abc import Sequence
from typing import Self

import numpy as np

# Wider tables stay in single precision, which halves the cost of their distance matrices.
MAX_DOUBLE_COLUMNS = 2000


class Preparer:
    """Impute with the mean, standardise, clip, weigh fused sets equally, and reduce.

    `blocks` are the widths of the fused sets. Each gets the same share of the squared distance,
    so an RBF kernel on the result is the geometric mean of the sets' kernels.
    """

    state = ("mean_", "scale_", "weight_", "columns_", "components_")

    def __init__(
        self,
        blocks: Sequence[int] = (),
        clip_sd: float = np.inf,
        method: str | None = None,
        keep: float | None = None,
    ) -> None:
        self.blocks, self.clip_sd, self.method, self.keep = blocks, clip_sd, method, keep

    def fit(self, x: np.ndarray, y: np.ndarray | None = None) -> Self:
        self.fit_transform(x, y)
        return self

    def fit_transform(self, x: np.ndarray, y: np.ndarray | None = None) -> np.ndarray:
        """Only `rfe` needs `y`: labels as integers, or scores as floats."""
        width = x.shape[1]
        dtype = np.float64 if width <= MAX_DOUBLE_COLUMNS else np.float32
        mean, counts = x.mean(axis=0, dtype=float), np.full(width, len(x))
        gaps = np.flatnonzero(np.isnan(mean))
        counts[gaps] = np.isfinite(x[:, gaps]).sum(axis=0).clip(1)
        mean[gaps] = np.nansum(x[:, gaps], axis=0, dtype=float) / counts[gaps]
        self.mean_ = mean.astype(dtype)
        centred = x - self.mean_
        centred[:, gaps] = np.nan_to_num(centred[:, gaps])
        sd = np.sqrt(np.einsum("ij,ij->j", centred, centred) / counts)
        # A constant column tells nothing, whatever new rows hold in it.
        varies = sd > 1e-7 * np.abs(mean)
        self.scale_ = np.divide(1, sd, where=varies, out=np.zeros(width)).astype(dtype)
        blocks = np.array(self.blocks or [width])
        self.weight_ = np.sqrt(width / (len(blocks) * blocks)).repeat(blocks).astype(dtype)
        self.columns_, self.components_ = np.empty(0, int), np.empty((0, 0))
        scaled = self._scale(centred)
        if self.method == "pca" and self.keep:
            self.components_ = _principal_components(scaled, self.keep)
        elif self.method == "rfe" and self.keep:
            self.columns_ = _surviving_columns(scaled, y, self.keep)
        return self._reduce(scaled)

    def transform(self, x: np.ndarray) -> np.ndarray:
        """In double precision if `x` is."""
        centred = x - self.mean_
        centred[np.isnan(centred)] = 0
        return self._reduce(self._scale(centred))

    def _scale(self, centred: np.ndarray) -> np.ndarray:
        centred *= self.scale_
        if np.isfinite(self.clip_sd):
            centred.clip(-self.clip_sd, self.clip_sd, out=centred)
        if (self.weight_ != 1).any():
            centred *= self.weight_
        return centred

    def _reduce(self, scaled: np.ndarray) -> np.ndarray:
        if self.components_.size:
            return np.asarray(scaled @ self.components_.T)
        return scaled[:, self.columns_] if self.columns_.size else scaled


def _principal_components(x: np.ndarray, variance_share: float) -> np.ndarray:
    from sklearn.decomposition import PCA

    pca = PCA(variance_share if variance_share < 1 else None, svd_solver="full")
    return pca.fit(x).components_


def _surviving_columns(x: np.ndarray, y: np.ndarray | None, share: float) -> np.ndarray:
    from sklearn.feature_selection import RFE
    from sklearn.linear_model import Ridge, RidgeClassifier

    count = max(round(share * x.shape[1]), 1)
    is_score = y is not None and y.dtype.kind == "f"
    rfe = RFE(
        Ridge() if is_score else RidgeClassifier(class_weight="balanced"),
        n_features_to_select=count,
        step=0.1,
    )
    return rfe.fit(x, y).get_support(indices=True)
