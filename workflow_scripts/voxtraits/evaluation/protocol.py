"""Nested cross-validation: everything is chosen and learned inside the training speakers."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace

import numpy as np
import pandas as pd

from voxtraits.evaluation.learner import Learner
from voxtraits.evaluation.pipeline import Pipeline, Stack
from voxtraits.evaluation.readout import Readout, cuts_around
from voxtraits.evaluation.splits import PLACE, SEEN, Fold, trains
from voxtraits.evaluation.target import Target
from voxtraits.evaluation.task import Task
from voxtraits.evaluation.tuning import Tuned, tune
from voxtraits.names import TRANSCRIPT_COLUMN

MAX_MIRRORED = 300


@dataclass
class Outcome:
    """Tables by outer fold.

    `validation` has the winners' predictions in the inner folds, and `leaking` those for the test
    clips of a given split whose speakers also train.
    """

    predictions: pd.DataFrame
    search: pd.DataFrame
    validation: pd.DataFrame
    leaking: pd.DataFrame
    history: pd.DataFrame

    @classmethod
    def join(cls, folds: Sequence["Outcome"]) -> "Outcome":
        tables = {
            table.name: pd.concat([getattr(fold, table.name) for fold in folds], ignore_index=True)
            for table in fields(cls)
        }
        return cls(**tables)

    def by_fold(self) -> dict[tuple[int, int], "Outcome"]:
        """By repeat and fold."""
        tables = {name: (own, own.groupby(PLACE).indices) for name, own in vars(self).items()}
        return {
            place: Outcome(**{k: own.iloc[at.get(place, [])] for k, (own, at) in tables.items()})
            for place in tables["search"][1]
        }


def cross_validate(learner: Learner, task: Task, folds: Iterable[Fold]) -> Outcome:
    return Outcome.join([run_fold(learner, task, fold) for fold in folds])


def run_fold(learner: Learner, task: Task, fold: Fold) -> Outcome:
    task = replace(task, target=task.target.in_fold(fold.number))
    return outcome_of(tune(learner, task, fold.roles(task.target)), task, fold)


def outcome_of(tuned: Tuned, task: Task, fold: Fold) -> Outcome:
    roles = fold.roles(task.target)
    pipeline, tested = tuned.pipeline, predict_fold(tuned, task, fold)
    is_seen = roles[~trains(roles)] == SEEN
    epochs = [fold.place | row for row in pipeline.models[0].history()]
    return Outcome(
        predictions=tested[~is_seen],
        search=pd.DataFrame(fold.place | dict(tuned.search)),
        validation=validation_table(fold, tuned.validated, pipeline.readout, tuned.output),
        leaking=tested[is_seen],
        history=pd.DataFrame(epochs) if epochs else pd.DataFrame(columns=list(fold.place)),
    )


def validation_table(
    fold: Fold, validated: Target, readout: Readout, output: np.ndarray
) -> pd.DataFrame:
    inner = readout.columns(output)
    kept = {name: inner[name] for name in inner if name.startswith(("score", "probability_"))}
    return pd.DataFrame(fold.place | {"clip": validated.clips} | kept)


def predict_fold(tuned: Tuned, task: Task, fold: Fold) -> pd.DataFrame:
    """For all the clips that do not train."""
    pipeline, training = tuned.pipeline, trains(fold.roles(task.target))
    usual = usual_output(pipeline, task.x[training])
    if fold.tests_one:
        pipeline.readout.cuts = cuts_around(usual, tuned.output, tuned.validated)
    return predict(pipeline, task, ~training, fold.place, usual)


def usual_output(pipeline: Pipeline, training: np.ndarray) -> np.ndarray:
    """The level around which a model answers for new speakers, found without any label.

    That level follows the training set's scores, and so moves with whoever was left out. Training
    clips mirrored at their mean stand for new ones, since the model has not fitted them.
    """
    sample = training[:: math.ceil(len(training) / MAX_MIRRORED)]
    return np.asarray(pipeline.output(2 * pipeline.preparer.mean_ - sample).mean(axis=0))


def predict(
    pipeline: Pipeline | Stack,
    task: Task,
    test: np.ndarray,
    place: dict[str, int],
    usual: np.ndarray | None = None,
) -> pd.DataFrame:
    """The predictions table. `baseline` is the score for the model's `usual` output."""
    # A fold may test nobody who has this trait, and estimators take no empty table.
    output = pipeline.output(task.x[test] if test.any() else task.x[:1])[: test.sum()]
    truth, readout = task.target[test].columns(), pipeline.readout
    ids = {"clip": truth.pop("clip"), "speaker": truth.pop("speaker")}
    baseline = 0.0 if usual is None else readout.score(usual[None])[0]
    table = pd.DataFrame(ids | place | truth | readout.columns(output) | {"baseline": baseline})
    if task.transcripts is not None:
        table[TRANSCRIPT_COLUMN] = task.transcripts[test]
    return table
