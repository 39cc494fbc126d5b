"""A fitted route from raw features to predictions."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from voxtraits.evaluation.readout import Readout
from voxtraits.models.base import Model
from voxtraits.models.prepare import Preparer


@dataclass
class Pipeline:
    """`models` has a copy of one model for each of the task's lessons."""

    preparer: Preparer
    models: list[Model]
    readout: Readout

    def output(self, x: np.ndarray) -> np.ndarray:
        prepared = self.preparer.transform(x)
        margins = [model.margin(prepared) for model in self.models]
        return combine(margins, ordered=self.readout.line is not None)


@dataclass
class Blend:
    """A weighted sum of several pipelines' guesses. Unordered classes have an intercept each."""

    weights: list[float]
    intercept: float | list[float]

    def output(self, guesses: Sequence[np.ndarray] | np.ndarray) -> np.ndarray:
        return np.asarray(np.tensordot(self.weights, guesses, 1) + self.intercept)


@dataclass
class Stack:
    """It takes its members' features side by side. `preparer` only knows what is usual for them."""

    preparer: Preparer
    members: list[Pipeline]
    blend: Blend
    readout: Readout

    def output(self, x: np.ndarray) -> np.ndarray:
        ends = np.cumsum([len(member.preparer.mean_) for member in self.members])
        pairs = zip(self.members, np.split(x, ends[:-1], axis=1), strict=True)
        return self.blend.output([own.readout.guess(own.output(x)) for own, x in pairs])


def combine(margins: Sequence[np.ndarray], *, ordered: bool) -> np.ndarray:
    """The output of a model's copies."""
    if len(margins) == 1:
        return margins[0]
    return np.sum(margins, axis=0) if ordered else np.column_stack(margins)
