"""A target with its features."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from voxtraits.evaluation.repeats import merged, number_transcripts
from voxtraits.evaluation.target import Target
from voxtraits.features.source import WORDS
from voxtraits.features.table import Features
from voxtraits.models.base import Rows


@dataclass
class Task:
    """`x` has a row for each of the target's clips.

    `copies` has, by augmentation, each copy's source row and the copies' features. Copies are
    reached only through `training_rows`, so they train when their source does and never test.
    `transcripts` numbers each clip's, where the features are of the words alone.
    """

    target: Target
    x: np.ndarray
    blocks: Sequence[int] = ()
    copies: dict[str, tuple[np.ndarray, np.ndarray]] = field(default_factory=dict)
    transcripts: np.ndarray | None = None

    @classmethod
    def of(cls, target: Target, features: Features) -> "Task":
        """This is where features meet labels, by the clips' ids."""
        task = cls(target, features.rows(target.clips), features.blocks)
        if features.source == WORDS:
            task.transcripts = number_transcripts(target.speakers, task.x)
        for method, copies in features.copies.items():
            own = copies.among(target.clips)
            task.copies[method] = pd.Index(target.clips).get_indexer(own.clips), own.x
        return task

    def __post_init__(self) -> None:
        target, nothing = self.target, self.x[:, :0]
        related = nothing if target.related is None else target.related
        speakers = pd.factorize(target.groups)[0]
        self._labels = Rows(nothing, target.label, target.values, speakers, related)

    def training_rows(self, chosen: np.ndarray, augmentation: str | None) -> Rows:
        """With the target's own labels, of which `lessons` makes what a model learns."""
        if augmentation is None:
            rows = replace(self._labels[chosen], x=self.x[chosen])
            return rows if self.transcripts is None else merged(rows, self.transcripts[chosen])
        sources, x = self.copies[augmentation]
        kept = chosen[sources]
        index = np.concatenate([np.flatnonzero(chosen), sources[kept]])
        return replace(self._labels[index], x=np.vstack([self.x[chosen], x[kept]]))

    def lessons(self, rows: Rows, learns: Collection[str]) -> list[Rows]:
        """What each copy of a model is to learn from these training rows.

        One copy learns a score or two classes. Otherwise one learns each boundary between ordered
        classes (Frank and Hall 2001), or each of unordered classes against the rest.
        """
        target = self.target
        classifies = target.is_classified_by(learns)
        if target.is_ordered and not classifies:
            return [replace(rows, y=None)]
        if target.is_ordered:
            sides = [rows.labels > lower for lower in range(len(target.classes) - 1)]
        else:
            sides = [rows.labels == own for own in range(len(target.classes))]
        if classifies:
            return [replace(rows, y=side.astype(int)) for side in sides]
        return [replace(rows, y=None, target=side.astype(float)) for side in sides]
