"""A dataset's features: one array for each set, in the order of its clips."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from voxtraits.corpus.labels import weighted_mean
from voxtraits.csvfile import read_csv


@dataclass
class Features:
    """For augmented copies, `clips` names each copy's source."""

    clips: pd.Index
    names: list[str]
    x: np.ndarray
    blocks: list[int]


def read_features(paths: Sequence[Path]) -> Features:
    """One set, or several fused."""
    files = [np.load(path) for path in paths]
    names = [file["names"].tolist() for file in files]
    prefixes = [f"{path.stem.partition('@')[0]}:" if len(paths) > 1 else "" for path in paths]
    return Features(
        pd.Index(files[0]["clips"]),
        [prefix + name for prefix, part in zip(prefixes, names, strict=True) for name in part],
        np.hstack([file["x"] for file in files]),
        [len(part) for part in names],
    )


def gather(imported: bool, sources: Path, shards: list[Path], features: Path) -> None:
    parts, files = read_csv(sources), [np.load(path) for path in shards]
    order = pd.Index(parts["clip"].unique())
    clips, x = (np.concatenate([file[key] for file in files]) for key in ("clips", "x"))
    if imported:
        x = weighted_mean(pd.DataFrame(x, clips), parts).to_numpy(np.float32)
        clips = np.array(order, str)
    position = order.get_indexer(clips)
    rows = np.argsort(position, kind="stable")[(position < 0).sum() :]
    np.savez(features, clips=clips[rows], names=files[0]["names"], x=x[rows])


def export(augmented: bool, parts: list[Path], table: Path) -> None:
    import pyarrow as pa
    from pyarrow import parquet

    features = read_features(parts)
    clips = features.clips.to_series()
    keys = {"clip": clips}
    if augmented:
        copy = clips.groupby(level=0).cumcount() + 1
        keys = {"clip": clips + "~" + copy.astype(str), "source": clips, "copy": copy}
    columns = [*map(pa.array, keys.values()), *np.ascontiguousarray(features.x.T)]
    content = pa.table(columns, names=[*keys, *features.names])
    parquet.write_table(content, table, use_dictionary=False, write_statistics=False)
