"""Put a trait's labels and a feature set together."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from voxtraits.csvfile import read_csv
from voxtraits.evaluation.task import Task
from voxtraits.names import FeatureName
from voxtraits.steps.features import read_features


def labelled_clips(trait: str, clips: Path, targets: Path) -> pd.DataFrame:
    """The clips that have a score for the trait. The index is the row among all clips."""
    table, scores = read_csv(clips), read_csv(targets).drop(columns="clip")
    labelled = table[["clip", "speaker"]].assign(target=scores.pop(trait), label=table[trait])
    labelled = labelled.join(scores.add_prefix("related:"))
    return labelled.dropna(subset="label").astype({"label": int})


def read_task(
    trait: str,
    features: str,
    methods: Sequence[str],
    clips: Path,
    targets: Path,
    arrays: Sequence[Path],
) -> Task:
    """`arrays` has the files of the feature set's parts and copies, and maybe others."""
    labelled, by_name = labelled_clips(trait, clips, targets), {path.stem: path for path in arrays}
    parts = FeatureName.parse(features).parts
    plain = read_features([by_name[part] for part in parts])
    task = Task(labelled.reset_index(drop=True), plain.x[labelled.index], plain.blocks)
    for method in methods:
        copies = read_features([by_name[f"{part}@{method}"] for part in parts])
        sources = pd.Index(labelled["clip"]).get_indexer(copies.clips)
        task.copies[method] = sources[sources >= 0], copies.x[sources >= 0]
    return task
