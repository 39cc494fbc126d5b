"""Train on one corpus, and test on another."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.stats import binom

from voxtraits.audio.twins import Heard, find_twins
from voxtraits.corpus.labelled import thresholds
from voxtraits.errors import InputError
from voxtraits.evaluation.bootstrap import Bootstrap
from voxtraits.evaluation.inference import holm
from voxtraits.evaluation.protocol import predict
from voxtraits.evaluation.refit import Refit, Refitted
from voxtraits.evaluation.scoring import metrics_of, score_row
from voxtraits.evaluation.target import Target
from voxtraits.evaluation.task import Task
from voxtraits.features.leaks import equal_rows
from voxtraits.features.table import Features

# How often two unrelated corpora may be refused.
MAX_CHANCE = 1e-3
SAME_WITHIN_SD = 0.05
# These compare scores as they are, which needs one scale.
IN_UNITS = ("ccc", "r2", "mae", "rmse", "speaker_mae")


@dataclass
class Side:
    """One of the two datasets. `labels` is its summary."""

    name: str
    sounds: list[Heard]
    labels: pd.DataFrame
    targets: Mapping[str, Target]

    def row(self, trait: str) -> pd.Series:
        return self.labels.set_index("trait").loc[trait]


def transfer_table(
    refit: Refit, train: Side, test: Side, features: Callable[[str], Features], *, keep_equal: bool
) -> pd.DataFrame:
    """`features` gives the test side's set of a name."""
    _check_apart(train, test)
    rows = []
    for fitted in refit:
        target, is_one_scale = _as_trained(fitted.task.target.name, train, test)
        task = _task_for(fitted, target, features)
        if not keep_equal:
            _check_rows_apart(fitted.task, task, f"{train.name} and {test.name}")
        everyone, place = np.ones(len(target), bool), {"repeat": 0, "fold": 0}
        predictions = predict(fitted.pipeline, task, everyone, place)
        settings = refit.settings
        bootstrap = Bootstrap(target.speakers, settings.resamples, settings.seed, target.groups)
        names = {"train": train.name, "test": test.name, "trait": target.name}
        for metric in metrics_of(target):
            if is_one_scale or metric not in IN_UNITS:
                row = names | fitted.name._asdict() | {"metric": metric}
                row |= score_row(bootstrap, predictions, metric)
                rows.append(
                    row | {"headline": metric == target.headline, "one_scale": is_one_scale}
                )
    table = pd.DataFrame(rows)
    families = table.groupby(table["metric"].mask(table["headline"], ""))
    return table.assign(p_adjusted=families["p_value"].transform(holm))


def _task_for(fitted: Refitted, target: Target, features: Callable[[str], Features]) -> Task:
    """With the test side's columns in the training's order."""
    tasks = []
    for name, columns in fitted.members.items():
        other = features(name.features)
        if sorted(other.names) != sorted(columns):
            raise InputError(
                f"evaluation.transfer: the two {name.features} tables need the same columns."
            )
        order = pd.Index(other.names).get_indexer(columns)
        tasks.append(Task.of(target, replace(other, x=other.x[:, order], copies={})))
    is_text = all(own.transcripts is not None for own in tasks)
    x = np.hstack([own.x for own in tasks])
    return Task(target, x, transcripts=tasks[0].transcripts if is_text else None)


def _as_trained(trait: str, train: Side, test: Side) -> tuple[Target, bool]:
    """The test side's target in the terms of the training's, and whether the two share a scale.

    On one scale, its classes are cut at the training set's thresholds.
    """
    ours, theirs = train.targets[trait], test.targets[trait]
    has_scores = ours.score is not None and theirs.score is not None
    scales = {side.row(trait).get("scale") for side in (train, test)}
    is_one_scale = has_scores and len({scale for scale in scales if isinstance(scale, str)}) < 2
    if is_one_scale:
        # Undeclared scales differ at least where each side's median is outside the other's range.
        is_one_scale = any(
            a.values.min() <= np.median(b.values) <= a.values.max()
            for a, b in ((ours, theirs), (theirs, ours))
        )
    label = theirs.label if theirs.classes == ours.classes else None
    if is_one_scale and (cuts := thresholds(train.row(trait))):
        label = np.zeros(len(theirs), int)
        for lower, cut in enumerate(cuts):
            ties_go_up = (np.asarray(ours.label)[ours.values == cut] > lower).any()
            label += theirs.values >= cut if ties_go_up else theirs.values > cut
    if label is None and not has_scores:
        raise InputError(
            f"evaluation.transfer: {trait} needs scores in both {train.name} and {test.name}, or "
            "the same classes."
        )
    headline = "uar"
    if has_scores and (ours.rests_on_score or label is None):
        headline = "speaker_pearson" if replace(theirs, label=None).is_by_speaker else "pearson"
    classes, score = () if label is None else ours.classes, theirs.score if has_scores else None
    return replace(
        theirs, label=label, score=score, classes=classes, headline=headline
    ), is_one_scale


def _check_apart(train: Side, test: Side) -> None:
    pair = f"evaluation.transfer: {train.name} and {test.name}"
    sounds = [*train.sounds, *test.sounds]
    sides = ["train"] * len(train.sounds) + ["test"] * len(test.sounds)
    twins = find_twins(sounds, sides)
    if shared := [*twins.copies.items(), *twins.overlaps]:
        files = " and ".join(sounds[n].recording.file for n in min(shared))
        raise InputError(f"{pair} share audio, such as {files}, which leaks. Leave it out of one.")
    if _chance_of_shared_scores(train, test) < MAX_CHANCE:
        raise InputError(
            f"{pair} have speakers with the same ids and the same scores, which leaks. Leave them "
            "out of one, or give different people different ids."
        )


def _chance_of_shared_scores(train: Side, test: Side) -> float:
    """Ids such as P01 recur by chance, but seldom with the same scores."""
    hits, chances = [], []
    for trait in train.targets:
        ours, theirs = (
            pd.Series(t.values).groupby(pd.Index(t.speakers).str.casefold()).mean()
            for t in (train.targets[trait], test.targets[trait])
        )
        theirs, near = theirs[theirs.index.isin(ours.index)], SAME_WITHIN_SD * ours.std()
        below, above = (np.sort(ours).searchsorted(theirs + step) for step in (-near, near))
        hits += list((ours[theirs.index] - theirs).abs() < near)
        chances += list((above - below) / len(ours))
    return float(binom.sf(sum(hits) - 1, len(hits), np.mean(chances))) if hits else 1.0


def _check_rows_apart(train: Task, test: Task, pair: str) -> None:
    sides = ["train"] * len(train.x) + ["test"] * len(test.x)
    people = [*train.target.speakers, *test.target.speakers]
    speakers = [f"{side} {speaker}" for side, speaker in zip(sides, people, strict=True)]
    if twins := equal_rows(np.vstack([train.x, test.x]), speakers, sides):
        clips = [*train.target.clips, *test.target.clips]
        raise InputError(
            f"evaluation.transfer: {pair} share rows of features, such as those of "
            f"{' and '.join(clips[n] for n in min(twins.items()))}, which leaks. Leave them out "
            "of one."
        )
