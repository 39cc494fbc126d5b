"""What the networks share: a validation set of speakers, batches, and when to stop."""

import math
from collections.abc import Iterator
from typing import Annotated

import numpy as np
import torch
from pydantic import Field, PositiveFloat, PositiveInt

from voxtraits.config.base import Section, Values
from voxtraits.errors import InputError
from voxtraits.models.base import Rows

VALIDATION_SHARE = 0.2
# With bounded outputs, a step size that is far too large shows as a loss that stays high.
DIVERGED_RATIO = 3


class NetworkGrid(Section):
    epochs: Values[PositiveInt] = [500]
    """The most epochs to train."""
    patience: Values[PositiveInt] = [5]
    """Stop after this many epochs without a better validation loss."""
    learning_rate: Values[PositiveFloat] = [0.0003]
    """Adam's step size."""
    batch_size: Values[PositiveInt] = [64]
    """Rows a step."""
    dropout: Values[Annotated[float, Field(ge=0, lt=1)]] = [0.2]
    """The share of units dropped while training."""


def tensor(values: np.ndarray, device: torch.device) -> torch.Tensor:
    return torch.tensor(np.ascontiguousarray(values), dtype=torch.float32, device=device)


def hold_out(train: Rows, seed: int) -> np.ndarray:
    """A mask of the rows of about a fifth of the speakers, drawn evenly from low to high."""
    _, speakers = np.unique(train.speakers, return_inverse=True)
    high_share = np.bincount(speakers, train.labels) / np.bincount(speakers)
    rng = np.random.default_rng(seed)
    for _ in range(100):
        order = np.lexsort((rng.random(len(high_share)), high_share))
        groups = np.array_split(order, max(round(VALIDATION_SHARE * len(order)), 2))
        held = np.isin(speakers, [rng.choice(group) for group in groups if len(group)])
        if len(set(train.labels[held])) == len(set(train.labels[~held])) == 2:
            return held
    raise InputError(
        "A network needs two speakers of each class in every training set. Add speakers, "
        "raise evaluation.inner_folds, or use another model."
    )


def batches(x: torch.Tensor, size: int, rng: np.random.Generator) -> Iterator[torch.Tensor]:
    """Shuffled row numbers, in batches that are equal in size and no larger than asked."""
    for batch in np.array_split(rng.permutation(len(x)), math.ceil(len(x) / size)):
        yield torch.from_numpy(batch).to(x.device)


class EarlyStopping:
    def __init__(self, untrained_loss: float, patience: int) -> None:
        self.untrained_loss, self.patience = untrained_loss, patience
        self.best, self.waited = math.inf, 0

    def improves(self, loss: float) -> bool:
        if not math.isfinite(loss):
            self._refuse()
        self.waited = 0 if loss < self.best else self.waited + 1
        self.best = min(self.best, loss)
        return self.waited == 0

    @property
    def exhausted(self) -> bool:
        return self.waited >= self.patience

    def check(self) -> None:
        if self.best > DIVERGED_RATIO * self.untrained_loss:
            self._refuse()

    def _refuse(self) -> None:
        raise InputError("The loss diverged. Lower the model's learning_rate under 'grids:'.")
