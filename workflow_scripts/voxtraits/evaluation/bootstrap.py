"""Resampling of whole speakers.

Every metric is a function of sums over clips, so all replicates are one matrix product of
the speakers' draw counts with their sums.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from voxtraits.corpus.parts import linked_speakers

Kind = Literal["share", "correlation", "error", "explained", "mean"]


@dataclass
class Measure:
    """`values` has the estimate and then each replicate, NaN where a resample lacks a class.

    `kind` says on what scale its interval is formed. `speakers` is the effective number of
    speakers, and `worst_dispersion` the variance over p (1 - p) if all clips of a speaker were
    right or wrong together. `widening` is a factor on the variance for what resampling misses.
    """

    values: np.ndarray
    chance: float
    speakers: float
    worst_dispersion: float
    kind: Kind
    widening: float = 1.0

    @property
    def estimate(self) -> float:
        return float(self.values[0])


class Bootstrap:
    """One set of resamples of the speakers, shared by all tables so that differences are paired.

    `groups` has the speakers' groups in the same order. Those who share one are drawn as one.
    """

    def __init__(
        self, speakers: Iterable[str], resamples: int, seed: int, groups: Iterable[str] = ()
    ) -> None:
        listed = list(speakers)
        own = pd.Series(list(groups) or listed, listed).groupby(level=0).first()
        self.speakers, self._groups = own.index, np.unique(own, return_inverse=True)[1]
        size, rng = own.nunique(), np.random.default_rng(seed)
        self.counts = np.ones((resamples + 1, size))
        for row in self.counts[1:]:
            row[:] = np.bincount(rng.integers(size, size=size), minlength=size)

    @classmethod
    def of(cls, clips: pd.DataFrame, resamples: int, seed: int) -> "Bootstrap":
        return cls(clips["speaker"], resamples, seed, linked_speakers(clips))

    def means(self, speakers: pd.Series, weights: np.ndarray, *columns: np.ndarray) -> np.ndarray:
        """Each column's weighted mean over the clips, in the sample and then in each resample."""
        who, size = self._drawn_as(speakers), self.counts.shape[1]
        by_speaker = np.array([np.bincount(who, weights * c, size) for c in (1, *columns)])
        sums = by_speaker @ self.counts.T
        with np.errstate(invalid="ignore", divide="ignore"):
            return np.asarray(sums[1:] / sums[0])

    def measure(
        self,
        kind: Kind,
        values: np.ndarray,
        speakers: pd.Series,
        chance: float = 0,
        strata: Sequence[np.ndarray] = (),
    ) -> Measure:
        """`strata` are the clips' weights in each of the means that the metric averages."""
        who, strata = self._drawn_as(speakers), strata or [np.ones(len(speakers))]
        shares = [np.bincount(who, s) / max(s.sum(), 1e-300) for s in strata]
        worst = float(sum(np.square(share).sum() for share in shares) / len(strata) ** 2)
        return Measure(values, float(chance), min(1 / worst, len(set(who))), worst, kind)

    def _drawn_as(self, speakers: pd.Series) -> np.ndarray:
        return np.asarray(self._groups[self.speakers.get_indexer(speakers)])
