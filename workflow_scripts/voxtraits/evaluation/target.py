"""What is to be predicted."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from voxtraits.corpus.labelled import class_counts, fold_column
from voxtraits.corpus.labels import LOW_HIGH, split_at
from voxtraits.corpus.parts import linked_speakers


@dataclass
class Target:
    """One trait as a score, as classes or as both, for the clips that have it.

    It holds all that follows from its kind: what the folds must balance, what a model learns,
    which metrics apply, and the `headline` metric that choices and findings rest on.
    `label` is a position among the `classes`, and `related` has the other traits' scores.
    `fold_labels` has a column for each given fold, cut by that fold's training speakers.
    `links` has, where some speakers share audio, the first of each one's group.
    """

    name: str
    clips: np.ndarray
    speakers: np.ndarray
    label: np.ndarray | None
    score: np.ndarray | None = None
    related: np.ndarray | None = None
    classes: tuple[str, ...] = LOW_HIGH
    headline: str = "uar"
    fold_labels: np.ndarray | None = None
    links: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.clips)

    def __getitem__(self, rows: np.ndarray) -> "Target":
        arrays = {k: v[rows] for k, v in vars(self).items() if isinstance(v, np.ndarray)}
        return replace(self, **arrays)

    def in_fold(self, fold: int) -> "Target":
        return self if self.fold_labels is None else replace(self, label=self.fold_labels[:, fold])

    @property
    def groups(self) -> np.ndarray:
        """Each clip's independent unit: its speaker, with any who are linked to them."""
        return self.speakers if self.links is None else self.links

    @property
    def is_ordered(self) -> bool:
        """Whether one number can stand for a clip. More than two given classes need one each."""
        return self.score is not None or len(self.classes) == 2

    @property
    def is_for_classifiers(self) -> bool:
        """What a model learns that can learn either. Tertiles are better cut from a score."""
        return self.score is None or len(self.classes) == 2

    @property
    def rests_on_score(self) -> bool:
        return self.headline != "uar"

    @property
    def values(self) -> np.ndarray:
        """The score, or else the label."""
        return np.asarray(self.label if self.score is None else self.score, float)

    @property
    def truth(self) -> np.ndarray:
        """The columns that claims are about: one, or one for each of unordered classes."""
        if not self.is_ordered:
            return np.eye(len(self.classes))[self.label]
        return np.asarray(self.score if self.rests_on_score else self.label, float)[:, None]

    @property
    def strata(self) -> pd.DataFrame:
        """For each clip, whether it is in each class or half. Every fold needs some of each."""
        if self.label is not None:
            members = self.label[:, None] == np.arange(len(self.classes))
            return pd.DataFrame(members, self.clips, list(self.classes))
        score = pd.Series(self.score, self.clips)
        high, _ = split_at(score, score.groupby(self.speakers).mean(), 1 / 2)
        return pd.DataFrame({"lower-scoring": ~high, "higher-scoring": high})

    @property
    def is_complete(self) -> bool:
        """Whether it has every class, or else different scores."""
        if self.label is None:
            return len(np.unique(self.values)) > 1
        return len(np.unique(self.label)) == len(self.classes)

    @property
    def is_by_speaker(self) -> bool:
        _, first, who = np.unique(self.speakers, return_index=True, return_inverse=True)
        own = [values for values in (self.label, self.score) if values is not None]
        return all((values == values[first][who]).all() for values in own)

    @property
    def offers(self) -> set[str]:
        """What metrics can ask for."""
        found = {
            "score": self.score is not None,
            "classes": bool(self.classes),
            "two_classes": len(self.classes) == 2,
            "by_speaker": self.is_by_speaker,
        }
        return {name for name, present in found.items() if present}

    def is_classified_by(self, learns: Collection[str]) -> bool:
        """Whether a model that `learns` these things is given the classes, and not the score."""
        return "classes" in learns and (self.is_for_classifiers or "score" not in learns)

    def columns(self) -> dict[str, np.ndarray]:
        """As in a table of predictions."""
        missing = np.full(len(self), np.nan)
        return {
            "clip": self.clips,
            "speaker": self.speakers,
            "target": missing if self.score is None else self.score,
            "label": missing if self.label is None else self.label,
        }

    def frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.columns())


def make_targets(
    traits: Iterable[str], clips: pd.DataFrame, scores: pd.DataFrame, summary: pd.DataFrame
) -> dict[str, Target]:
    """From the tables of `Labelled`."""
    counts, headlines = class_counts(summary), summary.set_index("trait")["headline"]
    known, targets = scores.set_index("clip").loc[clips["clip"]].astype(float), {}
    for trait in traits:
        classes = tuple(counts[trait])
        has_it = (clips[trait] if classes else known[trait]).notna().to_numpy()
        own, score = clips[has_it], known.loc[has_it, trait].to_numpy()
        cut = [name for n in range(own.shape[1]) if (name := fold_column(trait, n)) in own]
        targets[trait] = Target(
            name=trait,
            clips=own["clip"].to_numpy(),
            speakers=own["speaker"].to_numpy(),
            label=own[trait].to_numpy(int) if classes else None,
            score=None if np.isnan(score).all() else score,
            related=known[has_it].drop(columns=trait).to_numpy(),
            classes=classes,
            headline=headlines[trait],
            fold_labels=own[cut].to_numpy(int) if cut else None,
            links=linked_speakers(own).to_numpy(),
        )
    return targets
