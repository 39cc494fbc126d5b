"""Check a dataset for confounds."""

from pathlib import Path

import numpy as np
import pandas as pd

from voxtraits.corpus.labels import weighted_mean
from voxtraits.csvfile import read_csv, write_csv
from voxtraits.evaluation.confounds import check_confounds, rates_go_with_labels
from voxtraits.evaluation.inference import holm
from voxtraits.evaluation.metrics import Bootstrap
from voxtraits.evaluation.task import Task
from voxtraits.names import SELECTED, slug
from voxtraits.steps.selection import read_by_trait
from voxtraits.steps.tasks import labelled_clips

COLUMNS = ["trait", "check", "group", "estimate", "low", "high", "p_value", "n_clips", "n_speakers"]


def check(
    covariates: list[str],
    resamples: int,
    seed: int,
    clips: Path,
    targets: Path,
    sources: Path,
    properties: Path,
    folds: Path,
    predictions: list[Path],
    validations: list[Path],
    confounds: Path,
) -> None:
    table, recordings = read_csv(clips), read_csv(properties).set_index("recording")
    tested, validated = read_by_trait(predictions), read_by_trait(validations)
    names = [
        name
        for name in dict.fromkeys(map(slug, covariates))
        if name in table and name not in tested
    ]
    measured = pd.DataFrame(index=table.index)
    if "rms" in recordings:
        measured = weighted_mean(recordings, read_csv(sources)).reset_index(drop=True)
        measured = measured.assign(rms=np.log(measured["rms"]), duration=table["duration"])
    bootstrap, rows = Bootstrap(table["speaker"], resamples, seed), []
    for trait in tested:
        labelled = labelled_clips(trait, clips, targets)
        task = Task(labelled.reset_index(drop=True), measured.to_numpy()[labelled.index])
        voice, inner = (tables[trait][SELECTED, SELECTED] for tables in (tested, validated))
        known = table.set_index("clip")[names].dropna(axis=1, how="all")
        found = list(check_confounds(task, known, read_csv(folds), voice, inner, bootstrap))
        if "sample_rate" in measured:
            found += rates_go_with_labels(labelled, measured["sample_rate"][labelled.index])
        rows += [{"trait": trait} | row for row in found]
    result = pd.DataFrame(rows, columns=COLUMNS)
    result.insert(7, "p_adjusted", result.groupby("check")["p_value"].transform(holm))
    write_csv(result, confounds)
