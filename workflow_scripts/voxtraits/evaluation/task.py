"""One trait's clips with their features, and the learner that is to predict it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from voxtraits.config.learning import Reduction
from voxtraits.models.base import Model, Rows
from voxtraits.registry import MODELS, load


@dataclass
class Task:
    """`clips` has clip, speaker, label, target and any ``related:TRAIT``, and `x` a row for each.

    `copies` has, by augmentation, each copy's source row and the copies' features. Copies are
    reached only through `training_rows`, so they train when their source does and never test.
    """

    clips: pd.DataFrame
    x: np.ndarray
    blocks: Sequence[int] = ()
    copies: dict[str, tuple[np.ndarray, np.ndarray]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.y = self.clips["label"].to_numpy(int)
        self.target = self.clips["target"].fillna(self.clips["label"]).to_numpy(float)
        related = self.clips.filter(like="related:").to_numpy(float)
        self._rows = Rows(
            self.x, self.y, self.target, pd.factorize(self.clips["speaker"])[0], related
        )

    def roles(self, by_speaker: pd.Series) -> np.ndarray:
        return np.asarray(by_speaker.loc[self.clips["speaker"]])

    def training_rows(self, chosen: np.ndarray, augmentation: str | None) -> Rows:
        if augmentation is None:
            return self._rows[chosen]
        sources, x = self.copies[augmentation]
        kept = chosen[sources]
        index = np.concatenate([np.flatnonzero(chosen), sources[kept]])
        labelled = replace(self._rows, x=self.x[:, :0])[index]
        return replace(labelled, x=np.vstack([self.x[chosen], x[kept]]))


@dataclass
class Learner:
    """A model by name, with what the inner folds choose from."""

    name: str
    grid: dict[str, list[Any]]
    class_weight: bool = True
    reduce: Reduction | None = None
    seed: int = 0

    def model(self, **params: Any) -> Model:
        model: Model = load(MODELS[self.name])(**params)
        shared = {
            "balanced": self.class_weight,
            "random_state": self.seed,
        }
        model.set_params(**{k: v for k, v in shared.items() if k in model.get_params()})
        return model
