"""The intermediate files that are tables and arrays, read as the library's types."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from voxtraits.csvfile import read_csv
from voxtraits.evaluation.splits import Folds
from voxtraits.evaluation.target import Target, make_targets
from voxtraits.features.table import Features, fuse
from voxtraits.names import SELECTED_PIPELINE, FeatureName, PipelineName
from voxtraits.workflow import layout
from voxtraits.workflow.job import Job


def read_targets(job: Job, traits: Iterable[str], **wildcards: str) -> dict[str, Target]:
    tables = (read_csv(job.input(pattern, **wildcards)) for pattern in layout.LABELLED)
    return make_targets(traits, *tables)


def read_folds(job: Job) -> Folds:
    return Folds(read_csv(job.input(layout.FOLDS)), read_csv(job.input(layout.SEEN_CLIPS)))


def read_array(path: Path) -> Features:
    with np.load(path) as file:
        sources = [str(source) for source in file.get("sources", [])]
        return Features(pd.Index(file["clips"]), file["names"].tolist(), file["x"], sources=sources)


def write_array(path: Path, features: Features, ran_on: Iterable[str] = ()) -> None:
    clips, sources = np.array(features.clips, str), features.sources
    np.savez(
        path,
        clips=clips,
        names=features.names,
        x=features.x,
        sources=sources,
        ran_on=sorted(set(ran_on)),
    )


def read_features(job: Job, name: str, methods: Iterable[str] = (), **wildcards: str) -> Features:
    """A feature set, fused if it has several parts, with its copies by these methods."""

    def read(part: str) -> Features:
        return read_array(job.input(layout.ARRAY, part=part, **wildcards))

    parts = {}
    for part in FeatureName.parse(name).parts:
        parts[part] = replace(read(part), copies={m: read(f"{part}@{m}") for m in methods})
    return fuse(parts)


def read_fits(
    job: Job, pattern: str, traits: Iterable[str], pipelines: Iterable[PipelineName]
) -> dict[str, dict[PipelineName, pd.DataFrame]]:
    """One kind of table, by trait and pipeline."""
    return {
        trait: {
            name: read_csv(job.input(pattern, trait=trait, **name._asdict())) for name in pipelines
        }
        for trait in traits
    }


def read_selected(job: Job, pattern: str, traits: Iterable[str]) -> dict[str, pd.DataFrame]:
    """One kind of table of the selected pipeline, by trait."""
    tables = read_fits(job, pattern, traits, [SELECTED_PIPELINE])
    return {trait: own[SELECTED_PIPELINE] for trait, own in tables.items()}
