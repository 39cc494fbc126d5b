"""Evaluate one model on one feature set for one trait."""

from pathlib import Path

import pandas as pd

from voxtraits.csvfile import read_csv, write_csv
from voxtraits.evaluation.protocol import cross_validate
from voxtraits.evaluation.task import Learner
from voxtraits.steps.tasks import read_task


def fit(
    trait: str,
    features: str,
    methods: list[str],
    learner: Learner,
    clips: Path,
    targets: Path,
    arrays: list[Path],
    folds: Path,
    predictions: Path,
    search: Path,
    validation: Path,
    history: Path,
) -> None:
    task = read_task(trait, features, methods, clips, targets, arrays)
    outcome = cross_validate(learner, task, read_csv(folds))
    write_csv(outcome.predictions, predictions)
    write_csv(outcome.search, search)
    write_csv(outcome.validation, validation)
    write_csv(outcome.history if len(outcome.history) else pd.DataFrame(columns=["fold"]), history)
