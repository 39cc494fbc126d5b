"""Nested cross-validation: everything is chosen and learned inside the training speakers."""

import json
from collections import defaultdict
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from voxtraits.errors import InputError
from voxtraits.evaluation.pipeline import Pipeline, calibrate
from voxtraits.evaluation.splits import TEST, each_fold
from voxtraits.evaluation.task import Learner, Task
from voxtraits.models.base import Rows, Trial
from voxtraits.models.prepare import Preparer
from voxtraits.models.ridge import midpoint
from voxtraits.registry import REGRESSORS

SD_PENALTY = 0.5


@dataclass
class Tuned:
    """The winner refitted, all candidates' inner scores, and the winner's held-out margins."""

    pipeline: Pipeline
    search: pd.DataFrame
    validated: np.ndarray
    margin: np.ndarray


@dataclass
class Outcome:
    """Tables over all outer folds. `validation` has the winners' log-odds in the inner folds."""

    predictions: pd.DataFrame
    search: pd.DataFrame
    validation: pd.DataFrame
    history: pd.DataFrame
    pipelines: list[Pipeline]


def cross_validate(learner: Learner, task: Task, folds: pd.DataFrame) -> Outcome:
    predictions, searches, validations, histories, pipelines = [], [], [], [], []
    for place, by_speaker in each_fold(folds):
        roles = task.roles(by_speaker)
        tuned = tune(learner, task, roles)
        pipelines.append(tuned.pipeline)
        predictions.append(predict(tuned.pipeline, task, roles == TEST, place))
        searches.append(pd.DataFrame(place | dict(tuned.search)))
        clips = task.clips["clip"].to_numpy()[tuned.validated]
        odds = tuned.pipeline.log_odds(tuned.margin)
        validations.append(pd.DataFrame(place | {"clip": clips, "log_odds": odds}))
        histories += [place | row for row in tuned.pipeline.model.history()]
    joined = (pd.concat(t, ignore_index=True) for t in (predictions, searches, validations))
    return Outcome(next(joined), next(joined), next(joined), pd.DataFrame(histories), pipelines)


def predict(
    pipeline: Pipeline, task: Task, test: np.ndarray, place: dict[str, int]
) -> pd.DataFrame:
    """The predictions table. A regressor's `score` is in the target's units."""
    clips, margin = task.clips[test], pipeline.margin(task.x[test])
    return pd.DataFrame(
        {
            **clips[["clip", "speaker"]],
            **place,
            **clips[["target", "label"]],
            "score": margin + getattr(pipeline.model, "threshold_", 0),
            "prediction": (margin > 0).astype(int),
            "margin": margin,
            "probability": pipeline.probability(margin),
        }
    )


def tune(learner: Learner, task: Task, roles: np.ndarray) -> Tuned:
    """Rank the candidates by mean - 0.5 SD of their inner UARs, and refit the best."""
    trials, tested = search(learner, task, roles)
    validated = np.concatenate(tested)
    y, ends = task.y[validated], np.cumsum([len(rows) for rows in tested])[:-1]
    scores = np.array([np.concatenate([trial.scores for trial in row]) for row in trials])
    # A regressor sweeps in the units of the target, and its threshold is tuned here.
    regresses = learner.name in REGRESSORS
    cuts = np.array([midpoint(row, y) if regresses else 0 for row in scores])
    folds = zip(np.split(scores - cuts[:, None], ends, axis=1), np.split(y, ends), strict=True)
    uars, aucs = np.array([_uar_and_auc(*fold) for fold in folds]).swapaxes(0, 1)
    criterion = uars.mean(axis=0) - SD_PENALTY * uars.std(axis=0)
    best = int(criterion.argmax())
    params = [row[0].params for row in trials]
    table = pd.DataFrame(
        {
            **{
                key: [p[key] if np.isscalar(p[key]) else json.dumps(p[key]) for p in params]
                for key in params[0]
            },
            **{f"uar_{i}": values for i, values in enumerate(uars)},
            "mean": uars.mean(axis=0),
            "sd": uars.std(axis=0),
            "criterion": criterion,
            "auc": aucs.mean(axis=0),
            **{n: [any(t.notes[n] for t in row) for row in trials] for n in trials[0][0].notes},
            "chosen": np.arange(len(params)) == best,
        }
    )
    winner: dict[str, Any] = params[best] | ({"threshold": float(cuts[best])} if regresses else {})
    augmentation, keep = winner.pop("augmentation", None), winner.pop("keep", None)
    preparer, train = _prepare(learner, task, roles != TEST, augmentation, keep)
    model = learner.model(**winner).fit(
        train.x, train.y, train.target, train.speakers, train.related
    )
    margin = scores[best] - cuts[best]
    return Tuned(Pipeline(preparer, model, *calibrate(margin, y)), table, validated, margin)


def search(
    learner: Learner, task: Task, roles: np.ndarray
) -> tuple[list[list[Trial]], list[np.ndarray]]:
    """Each candidate's trial in each inner fold, and the rows that each of those folds tests."""
    trials: dict[str, list[Trial]] = defaultdict(list)
    tested = []
    routes = list(product(task.copies or [None], learner.reduce.keep if learner.reduce else [None]))
    for inner in np.unique(roles[roles >= 0]):
        held, training = roles == inner, (roles != inner) & (roles != TEST)
        # With very few speakers an inner fold can lack a class, and then it has no UAR.
        if len(set(task.y[held])) < 2 or len(set(task.y[training])) < 2:
            continue
        tested.append(np.flatnonzero(held))
        for augmentation, keep in routes:
            preparer, train = _prepare(learner, task, training, augmentation, keep)
            route: dict[str, Any] = {"augmentation": augmentation, "keep": keep}
            test = preparer.transform(task.x[held])
            for trial in learner.model().sweep(train, test, learner.grid):
                trial.params |= {key: value for key, value in route.items() if value}
                trials[repr(trial.params)].append(trial)
    if not tested:
        raise InputError("No inner fold has both classes. Add speakers or lower inner_folds.")
    return list(trials.values()), tested


def _uar_and_auc(margins: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each row of margins."""
    uar = ((margins[:, y == 0] <= 0).mean(axis=1) + (margins[:, y == 1] > 0).mean(axis=1)) / 2
    rank = rankdata(margins, axis=1)[:, y == 1].mean(axis=1)
    return uar, (rank - (y.sum() + 1) / 2) / (y == 0).sum()


def _prepare(
    learner: Learner, task: Task, chosen: np.ndarray, augmentation: str | None, keep: float | None
) -> tuple[Preparer, Rows]:
    train = task.training_rows(chosen, augmentation)
    method = learner.reduce.method if learner.reduce else None
    preparer = Preparer(task.blocks, learner.model().clip_sd, method, keep)
    train.x = preparer.fit_transform(train.x, train.y)
    return preparer, train
