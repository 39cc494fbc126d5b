"""From a model's output to scores with intervals, classes and probabilities.

An output is one number a clip or, for unordered classes, one for each class. All that is here is
fitted to outputs for speakers whom the model had not seen.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import softmax, stdtrit
from sklearn.linear_model import LogisticRegression

from voxtraits.evaluation.target import Target
from voxtraits.models.base import midpoint

COVERAGE = 0.9
# A classifier that did no better than chance still orders the clips, with almost no spread.
MIN_CORRELATION = 0.01


@dataclass
class Readout:
    """`cuts` lie between ordered classes, or are each unordered class's own threshold.

    `odds` has, for each class, an intercept and then the outputs' weights. `line` is the slope
    and intercept into the score's units. An interval's half-width for the mean of k clips is the
    root of `spread[0] + spread[1] / k`.
    """

    cuts: list[float]
    odds: list[list[float]]
    line: tuple[float, float] | None = None
    spread: tuple[float, float] | None = None

    @classmethod
    def fit(cls, output: np.ndarray, target: Target, *, regressed: bool) -> "Readout":
        odds = [] if target.label is None else _odds(output, target.label)
        readout = cls(find_cuts(output, target, regressed=regressed), odds)
        if target.is_ordered:
            readout.line = (1.0, 0.0) if regressed else _line(output, target.values)
        if target.score is not None:
            readout.spread = _spread(target.score - readout.score(output), target.speakers)
        return readout

    def score(self, output: np.ndarray) -> np.ndarray:
        if self.line is None:
            return np.full(len(output), np.nan)
        return self.line[0] * output + self.line[1]

    def half_width(self, clips: np.ndarray | int = 1) -> np.ndarray:
        between, within = self.spread or (np.nan, np.nan)
        return np.asarray(np.sqrt(between + within / clips))

    def probabilities(self, output: np.ndarray) -> np.ndarray:
        """A column for each class."""
        inputs = np.column_stack([np.ones(len(output)), output])
        return np.asarray(softmax(inputs @ np.transpose(self.odds), axis=1))

    def guess(self, output: np.ndarray) -> np.ndarray:
        """The score or, for unordered classes, their probabilities."""
        return self.probabilities(output) if self.line is None else self.score(output)

    def columns(self, output: np.ndarray) -> dict[str, np.ndarray]:
        """As in a table of predictions. `probability` is that of high, or of the prediction."""
        score, half, empty = self.score(output), self.half_width(), np.full(len(output), np.nan)
        columns = {"score": score, "prediction": empty, "margin": empty, "probability": empty}
        columns |= {"low": score - half, "high": score + half}
        if not self.odds:
            return columns
        decided, chances = decide(output, self.cuts), self.probabilities(output)
        columns["prediction"] = decided
        if len(self.odds) == 2:
            return columns | {"margin": output - self.cuts[0], "probability": chances[:, 1]}
        columns["probability"] = chances[np.arange(len(output)), decided]
        return columns | {f"probability_{label}": own for label, own in enumerate(chances.T)}


def guesses(table: pd.DataFrame, target: Target) -> np.ndarray:
    """What `Readout.guess` gave for the rows of a table of predictions."""
    return (table["score"] if target.is_ordered else table.filter(like="probability_")).to_numpy()


def find_cuts(output: np.ndarray, target: Target, *, regressed: bool) -> list[float]:
    """Halfway between classes' mean outputs. A classifier of two classes has its own, at 0."""
    if target.label is None:
        return []
    labels = range(len(target.classes))
    if not target.is_ordered:
        return [midpoint(output[:, k], target.label == k) if regressed else 0.0 for k in labels]
    if len(labels) == 2 and not regressed:
        return [0.0]
    means = np.array([output[target.label == label].mean() for label in labels])
    return sorted(((means[1:] + means[:-1]) / 2).tolist())


def cuts_around(usual: np.ndarray, output: np.ndarray, target: Target) -> list[float]:
    """Cuts at the same distance from a refitted model's `usual` output as from the inner models'.

    With one speaker left out, the training set's mix of classes gives that speaker's away, and a
    model's own threshold follows the mix.
    """
    cuts = np.array(find_cuts(output, target, regressed=True))
    if not len(cuts):
        return []
    distances = cuts - output.mean(axis=0)
    # Worse than chance, they only mirror that mix.
    if len(cuts) == 1 and np.cov(output, target.truth[:, 0])[0, 1] <= 0:
        distances[:] = 0
    # A model that says the same for everyone must not decide by rounding.
    return list(usual + distances + 1e-9 * (1 + np.abs(usual)))


def decide(output: np.ndarray, cuts: list[float]) -> np.ndarray:
    """The class, with all classes counting equally."""
    if output.ndim == 2:
        return np.asarray((output - cuts).argmax(axis=1))
    return np.asarray((output[:, None] > cuts).sum(axis=1))


def _odds(output: np.ndarray, label: np.ndarray) -> list[list[float]]:
    """Platt scaling. For two classes, worse than chance gives the base rate."""
    x = output.reshape(len(output), -1)
    centre, spread = x.mean(axis=0), x.std(axis=0) + 1e-12
    fit = LogisticRegression(solver="newton-cholesky").fit((x - centre) / spread, label)
    weights = fit.coef_ / spread
    odds = np.column_stack([fit.intercept_ - weights @ centre, weights]).tolist()
    if len(odds) > 1:
        return odds
    base_rate = [float(np.log(label.mean() / (1 - label.mean()))), 0.0]
    return [[0.0, 0.0], odds[0] if weights[0, 0] > 0 else base_rate]


def _line(output: np.ndarray, values: np.ndarray) -> tuple[float, float]:
    """Least squares, but rising."""
    slope = 0.0
    if np.ptp(output) > 0:
        correlation = max(np.corrcoef(output, values)[0, 1], MIN_CORRELATION)
        slope = float(correlation * values.std() / output.std())
    return slope, float(values.mean() - slope * output.mean())


def _spread(errors: np.ndarray, speakers: np.ndarray) -> tuple[float, float]:
    """The errors' variance between and within speakers, scaled to cover the share COVERAGE.

    The scale is a quantile over speakers, as in conformal prediction, so errors need not be normal.
    """
    who = pd.factorize(speakers)[0]
    counts = np.bincount(who)
    means = np.bincount(who, errors) / counts
    within = np.square(errors - means[who]).sum() / max(len(errors) - len(counts), 1)
    between = max(np.mean(means**2 - within / counts), 1e-12)
    standardised = means**2 / (between + within / counts)
    scale = np.quantile(np.sqrt(standardised), COVERAGE, method="weibull") ** 2
    if COVERAGE * (len(counts) + 1) > len(counts):
        # So few errors do not reach that quantile, and Student's t stands in.
        scale = max(scale, stdtrit(len(counts), (1 + COVERAGE) / 2) ** 2)
    return float(scale * between), float(scale * within)
