"""Metrics of a predictions table, with their bootstrap replicates over speakers.

Every metric is a function of sums over clips, so all replicates are one matrix product of
the speakers' draw counts with their sums.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

CORRELATIONS = ("pearson", "ccc")


@dataclass
class Measure:
    """`values` has the estimate and then each replicate, NaN where a resample lacks a class.

    `speakers` is the effective number of speakers, and `worst_dispersion` the variance over
    p (1 - p) if all clips of a speaker were right or wrong together.
    """

    values: np.ndarray
    chance: float
    speakers: float
    worst_dispersion: float

    @property
    def estimate(self) -> float:
        return float(self.values[0])


class Bootstrap:
    """One set of resamples of the speakers, shared by all tables so that differences are paired."""

    def __init__(self, speakers: Iterable[str], resamples: int, seed: int) -> None:
        self.speakers = pd.Index(sorted(set(speakers)))
        size, rng = len(self.speakers), np.random.default_rng(seed)
        self.counts = np.ones((resamples + 1, size))
        for row in self.counts[1:]:
            row[:] = np.bincount(rng.integers(size, size=size), minlength=size)

    def measure(self, predictions: pd.DataFrame, metric: str) -> Measure:
        if metric == "speaker_uar":
            groups = predictions.groupby(["repeat", "speaker"], as_index=False)
            pooled = groups[["label", "margin"]].mean()
            return self.measure(pooled.assign(prediction=pooled["margin"] > 0), "uar")
        who = self.speakers.get_indexer(predictions["speaker"])
        y = predictions["label"].to_numpy(float)
        classes = [np.ones(len(y))] if metric in ("accuracy", *CORRELATIONS) else [1 - y, y]
        concentration = np.array([np.square(np.bincount(who, c) / c.sum()).sum() for c in classes])
        worst = float(concentration.sum() / len(classes) ** 2)
        chance = {"uar": 0.5, "auc": 0.5, "accuracy": max(y.mean(), 1 - y.mean())}.get(metric, 0)
        with np.errstate(invalid="ignore", divide="ignore"):
            if metric in CORRELATIONS:
                values = self._correlation(predictions, who, metric)
            elif metric == "auc":
                placements, estimate = _placements(predictions)
                sums = sum(self._means(who, weights, placements)[0] for weights in classes)
                values = estimate + np.asarray(sums) - np.asarray(sums)[0]
            else:
                right = predictions["prediction"].to_numpy(float) == y
                values = np.mean([self._means(who, w, right)[0] for w in classes], axis=0)
        return Measure(values, float(chance), min(1 / worst, len(set(who))), worst)

    def _means(self, who: np.ndarray, weights: np.ndarray, *columns: np.ndarray) -> np.ndarray:
        """Each column's weighted mean in each resample."""
        size = len(self.speakers)
        sums = (
            np.array([np.bincount(who, weights * c, size) for c in (1, *columns)]) @ self.counts.T
        )
        return np.asarray(sums[1:] / sums[0])

    def _correlation(self, predictions: pd.DataFrame, who: np.ndarray, metric: str) -> np.ndarray:
        """Pearson's r within folds, whose scores differ in scale, or Lin's CCC over them all."""
        pair = predictions[["score", "target"]]
        if metric == "pearson":
            folds = pair.groupby([predictions["repeat"], predictions["fold"]])
            pair = ((pair - folds.transform("mean")) / folds.transform("std", ddof=0)).fillna(0)
        a, b = pair.to_numpy(float).T
        mean_a, mean_b, aa, bb, ab = self._means(who, np.ones(len(a)), a, b, a * a, b * b, a * b)
        var_a, var_b, covariance = aa - mean_a**2, bb - mean_b**2, ab - mean_a * mean_b
        if metric == "pearson":
            return np.asarray(covariance / np.sqrt(var_a * var_b))
        return np.asarray(2 * covariance / (var_a + var_b + (mean_a - mean_b) ** 2))


def _placements(predictions: pd.DataFrame) -> tuple[np.ndarray, float]:
    """The share of its fold's other class that each clip is ordered rightly against (DeLong
    et al. 1988), and the mean of the folds' AUCs."""
    fold = predictions.groupby(["repeat", "fold"])["score"]
    own = predictions.groupby(["repeat", "fold", "label"])["score"]
    below = (fold.rank() - own.rank()) / (fold.transform("size") - own.transform("size"))
    high = predictions["label"] == 1
    return np.where(high, below, 1 - below), float(below[high].groupby(fold.ngroup()).mean().mean())


def calibration_curve(predictions: pd.DataFrame, bins: int = 10) -> pd.DataFrame:
    """Mean probability, share of high clips and count, in bins of equal width."""
    groups = predictions.groupby((predictions["probability"] * bins).astype(int).clip(0, bins - 1))
    curve = groups.agg(probability=("probability", "mean"), high=("label", "mean"))
    return curve.assign(clips=groups.size()).reset_index(drop=True)


def calibration_error(predictions: pd.DataFrame) -> float:
    """The expected calibration error."""
    curve = calibration_curve(predictions)
    return float(np.average((curve["probability"] - curve["high"]).abs(), weights=curve["clips"]))
