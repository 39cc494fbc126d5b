"""What every model offers: a scikit-learn classifier, and a search over many candidates."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

Grid = Mapping[str, Sequence[Any]]


@dataclass
class Rows:
    """Features with 0/1 labels, continuous scores, a code for the speaker, and other traits."""

    x: np.ndarray
    y: np.ndarray
    target: np.ndarray
    speakers: np.ndarray
    related: np.ndarray

    def __getitem__(self, index: np.ndarray) -> "Rows":
        return Rows(*(values[index] for values in vars(self).values()))


@dataclass
class Trial:
    """One candidate's scores for the test rows, and anything to record about its fit."""

    params: dict[str, Any]
    scores: np.ndarray
    notes: dict[str, bool] = field(default_factory=dict)


def candidates(grid: Grid) -> list[dict[str, Any]]:
    return [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]


def class_weights(y: np.ndarray, balanced: bool) -> np.ndarray:
    """The weight of class 0 and of class 1."""
    return len(y) / (2 * np.bincount(y)) if balanced else np.ones(2)


class Model(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A two-class classifier of standardised features. A score above 0 means high.

    What `_score` needs is kept in the attributes named by `state`, as arrays or numbers. They
    are the saved model, so a change to them needs a new format version.
    """

    state: ClassVar[tuple[str, ...]]
    clip_sd: ClassVar[float] = np.inf

    def fit(
        self, X: Any, y: Any, target: Any = None, speakers: Any = None, related: Any = None
    ) -> Self:
        """`target` is the score behind the labels, and `related` the scores of other traits.

        `speakers` keeps any validation set apart from the rest.
        """
        X, y = validate_data(self, X, y, dtype=[np.float64, np.float32])
        check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        if len(self.classes_) != 2:
            raise ValueError(
                f"Only binary classification is supported. Got {len(self.classes_)} class(es)."
            )
        target = np.asarray(labels if target is None else target, dtype=float)
        speakers = np.arange(len(y)) if speakers is None else np.asarray(speakers)
        self._fit(Rows(X, labels, target, speakers, X[:, :0] if related is None else related))
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self._score(validate_data(self, X, reset=False, dtype=[np.float64, np.float32]))

    def predict(self, X: Any) -> np.ndarray:
        high = self.decision_function(X) > 0
        return np.asarray(self.classes_[high.astype(int)])

    def sweep(self, train: Rows, test: np.ndarray, grid: Grid) -> Iterator[Trial]:
        """Score the test rows with every candidate. Models override this to share the work."""
        for params in candidates(grid):
            model = clone(self).set_params(**params)
            model._fit(train)
            yield Trial(params, model._score(test))

    def history(self) -> list[dict[str, Any]]:
        """The course of training, for models that have one."""
        return []

    def _fit(self, train: Rows) -> None:
        raise NotImplementedError

    def _score(self, x: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags
