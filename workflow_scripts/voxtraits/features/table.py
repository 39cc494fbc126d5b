"""A feature set's values for a corpus."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from voxtraits.corpus.parts import weighted_mean
from voxtraits.errors import InputError
from voxtraits.features.source import SOUND, SPEECH


@dataclass
class Features:
    """A row for each of `clips`, in any order: rows are only ever reached by id.

    `blocks` are the widths of the fused sets. `copies` has the training-only copies by
    augmentation, and their `clips` name each copy's source. `sources` says what each of the sets
    is made from, which by default is the sound.
    """

    clips: pd.Index
    names: list[str]
    x: np.ndarray
    blocks: Sequence[int] = ()
    copies: Mapping[str, "Features"] = field(default_factory=dict)
    sources: Sequence[str] = ()

    def __post_init__(self) -> None:
        self.sources = list(self.sources) or [SOUND] * max(len(self.blocks), 1)

    @property
    def source(self) -> str:
        """Of the whole. A mix has both the sound and the words."""
        return self.sources[0] if len(set(self.sources)) == 1 else SPEECH

    def rows(self, clips: Iterable[str]) -> np.ndarray:
        wanted = pd.Index(clips)
        positions = self.clips.get_indexer(wanted)
        if (positions < 0).any():
            raise InputError(f"The features have no row for the clip '{wanted[positions < 0][0]}'.")
        return self.x[positions]

    def among(self, clips: Iterable[str]) -> "Features":
        """The rows of these clips, in their order. A clip's copies keep their own order."""
        positions = pd.Index(clips).get_indexer(self.clips)
        rows = np.argsort(positions, kind="stable")[(positions < 0).sum() :]
        return replace(self, clips=self.clips[rows], x=self.x[rows])

    def with_copies(self, methods: Iterable[str]) -> "Features":
        """With only these augmentations."""
        return replace(self, copies={method: self.copies[method] for method in methods})

    def copy_keys(self) -> dict[str, pd.Series]:
        """For a table of copies: each one's own id, its source and its number."""
        sources = pd.Series(self.clips)
        number = sources.groupby(sources).cumcount() + 1
        return {"clip": sources + "~" + number.astype(str), "source": sources, "copy": number}

    def frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.x, self.clips.rename("clip"), self.names)


def by_clip(values: pd.DataFrame, parts: pd.DataFrame) -> Features:
    """From values by recording. A joined clip gets the mean of its parts, by duration."""
    means = weighted_mean(values, parts)
    return Features(means.index, list(means), means.to_numpy(np.float32))


def join(shards: Sequence[Features]) -> Features:
    """The rows of several shards of one set."""
    clips = pd.Index([clip for shard in shards for clip in shard.clips], dtype=str)
    return Features(clips, shards[0].names, np.vstack([shard.x for shard in shards]))


def fuse(parts: Mapping[str, Features]) -> Features:
    """Sets side by side, each column named ``set:feature``. They must list the same clips."""
    first, *others = parts.values()
    if not others:
        return first
    if not all(part.clips.equals(first.clips) for part in others):
        raise InputError(f"{' and '.join(parts)} differ in their clips, so they cannot be fused.")
    if any(part.copies.keys() != first.copies.keys() for part in others):
        raise InputError(f"{' and '.join(parts)} need the same augmentation to be fused.")
    return Features(
        first.clips,
        [f"{name}:{column}" for name, part in parts.items() for column in part.names],
        np.hstack([part.x for part in parts.values()]),
        [len(part.names) for part in parts.values()],
        {
            method: fuse({name: part.copies[method] for name, part in parts.items()})
            for method in first.copies
        },
        [part.source for part in parts.values()],
    )


def split(name: str, features: Features) -> dict[str, Features]:
    """The sets that were fused under this name, without their copies."""
    if len(features.blocks) < 2:
        return {name: features}
    parts = {}
    blocks = np.split(np.arange(len(features.names)), np.cumsum(features.blocks)[:-1])
    for columns, source in zip(blocks, features.sources, strict=True):
        part = features.names[columns[0]].partition(":")[0]
        names = [features.names[column].partition(":")[2] for column in columns]
        parts[part] = Features(features.clips, names, features.x[:, columns], sources=[source])
    return parts
