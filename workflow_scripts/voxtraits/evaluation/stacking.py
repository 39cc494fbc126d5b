"""Fusion by stacking (Breiman 1996): weigh the feature sets' own predictions.

The weights come from the inner folds' held-out predictions, and none is negative. So a set that
predicts nothing gets none, whereas in a fusion by `+` it takes its share of every distance.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.optimize import nnls

from voxtraits.config.learning import Evaluation
from voxtraits.evaluation.inference import CROSS_VALIDATION_INFLATION
from voxtraits.evaluation.pipeline import Blend
from voxtraits.evaluation.protocol import Outcome, validation_table
from voxtraits.evaluation.ranking import inner_scores
from voxtraits.evaluation.readout import Readout, cuts_around, guesses
from voxtraits.evaluation.selection import WEIGHT, best_of_each_set, selected, winners
from voxtraits.evaluation.splits import PLACE, Fold
from voxtraits.evaluation.target import Target
from voxtraits.names import STACK_PIPELINE, TRANSCRIPT_COLUMN, PipelineName

# The weights are judged on each of so many groups of speakers, and fitted to the others.
GROUPS = 5

Outcomes = Mapping[PipelineName, Outcome]


@dataclass
class Weighing:
    """`output` is for speakers whom the weights had not seen.

    `shares` are the weights times the spread of each member's guesses, scaled to a sum of 1.
    """

    blend: Blend
    output: np.ndarray
    shares: np.ndarray


def with_stack(
    outcomes: Outcomes, target: Target, folds: Iterable[Fold], settings: Evaluation
) -> dict[PipelineName, Outcome]:
    """One trait's pipelines and, where they have several feature sets, their stack."""
    if not settings.stacks(outcomes):
        return dict(outcomes)
    return {**outcomes, STACK_PIPELINE: stack_outcomes(outcomes, target, folds)}


def selected_predictions(outcomes: Outcomes) -> pd.DataFrame:
    searches = {name: own.search for name, own in outcomes.items()}
    return selected(searches, {name: own.predictions for name, own in outcomes.items()})


def stack_outcomes(outcomes: Outcomes, target: Target, folds: Iterable[Fold]) -> Outcome:
    """In each outer fold, of the best model on each feature set. It fits no model again."""
    merits = winners({name: own.search for name, own in outcomes.items()}).groupby(PLACE)
    by_fold = {name: own.by_fold() for name, own in outcomes.items()}
    stacked = []
    for fold in folds:
        place = fold.repeat, fold.number
        members = {name: by_fold[name][place] for name in best_of_each_set(merits.get_group(place))}
        stacked.append(_stack_fold(members, target.in_fold(fold.number), fold))
    return Outcome.join(stacked)


def weigh(inner: np.ndarray, validated: Target, folds: np.ndarray) -> Weighing:
    """`inner` has each member's held-out guesses, the best member's first, from these `folds`."""
    truth = validated.values if validated.is_ordered else validated.truth
    # An inner model's level moves against the speakers who are held out, so it is taken off.
    centred, wanted = np.array([_centred(own, folds) for own in inner]), _centred(truth, folds)
    who = np.unique(validated.speakers, return_inverse=True)[1]
    units = who if validated.is_by_speaker else np.arange(len(who))
    x, y = np.array([_means(own, units) for own in centred]), _means(wanted, units)
    independent = np.unique(validated.groups, return_inverse=True)[1]
    sides = independent % GROUPS
    output = np.empty(truth.shape)
    for side in np.unique(sides):
        rest = np.unique(units[sides != side])
        others = _weights(x[:, rest], y[rest], len(set(independent[sides != side])))
        output[sides == side] = np.tensordot(others, centred[:, sides == side], 1)
    weights, level = _weights(x, y, independent.max() + 1), truth.mean(axis=0)
    intercept = level - np.tensordot(weights, inner.mean(axis=1), 1)
    sizes = weights * (x.reshape(len(x), -1).std(axis=1) + 1e-300)
    return Weighing(
        Blend(weights.tolist(), intercept.tolist()), output + level, sizes / sizes.sum()
    )


def _weights(x: np.ndarray, y: np.ndarray, speakers: int) -> np.ndarray:
    """Where no member predicts anything, the first stands alone.

    Half of all useless members would get some weight by luck. So each weight is shrunk by the share
    of its member's own r² that chance would give, as in James and Stein's estimator.
    """
    columns, truth = x.reshape(len(x), y.size).T, y.ravel()
    # What varies only by rounding must not be magnified.
    varies = np.abs(columns).max(axis=0, initial=0) > 1e-9 * np.abs(truth).max(initial=0)
    weights = np.zeros(len(x))
    if varies.any() and truth.any():
        own, by_chance = columns[:, varies], CROSS_VALIDATION_INFLATION / speakers
        r = truth @ own / (np.linalg.norm(own, axis=0) * np.linalg.norm(truth))
        weights[varies] = nnls(own, truth)[0] * (1 - by_chance / np.square(r.clip(1e-9))).clip(0)
    return weights if weights.any() else np.eye(len(x))[0]


def _stack_fold(members: Outcomes, target: Target, fold: Fold) -> Outcome:
    best = next(iter(members.values()))
    if fold.tests_one and not target.is_ordered:
        # The tables lack these classes' usual outputs, which a fold of one speaker needs.
        search = winners({next(iter(members)): best.search}).drop(columns=["features", "model"])
        search = search.assign(chosen=True, **_described(members, np.eye(len(members))[0]))
        return Outcome(best.predictions, search, best.validation, best.leaking, best.history[PLACE])
    clips = best.validation["clip"]
    validated = target[pd.Index(target.clips).get_indexer(clips)]
    roles = fold.roles(validated)
    inner = _guesses([own.validation for own in members.values()], target)
    weighing = weigh(inner, validated, roles)
    blend, readout = weighing.blend, Readout.fit(weighing.output, validated, regressed=True)
    scores = inner_scores([weighing.output], validated, roles, regressed=True)
    search = fold.place | _described(members, weighing.shares) | scores | {"chosen": True}
    validation = validation_table(fold, validated, readout, weighing.output)

    def predicted(tables: list[pd.DataFrame]) -> pd.DataFrame:
        usual = np.full(len(tables[0]), np.nan)
        if target.is_ordered:
            usual = blend.output([table["baseline"].to_numpy(float) for table in tables])
        if fold.tests_one and len(usual):
            readout.cuts = cuts_around(usual[0], weighing.output, validated)
        columns = readout.columns(blend.output(_guesses(tables, target)))
        table = tables[0].assign(**columns, baseline=usual)
        is_text = all(TRANSCRIPT_COLUMN in own for own in tables)
        return table if is_text else table.drop(columns=TRANSCRIPT_COLUMN, errors="ignore")

    return Outcome(
        predictions=predicted([own.predictions for own in members.values()]),
        search=pd.DataFrame(search),
        validation=validation,
        leaking=predicted([own.leaking for own in members.values()]),
        history=pd.DataFrame(columns=PLACE),
    )


def _described(members: Iterable[PipelineName], shares: np.ndarray) -> dict[str, object]:
    cells: dict[str, object] = {}
    for name, share in sorted(zip(members, shares, strict=True)):
        cells |= {f"{WEIGHT}{name.features}": share, f"model:{name.features}": name.model}
    return cells


def _guesses(tables: list[pd.DataFrame], target: Target) -> np.ndarray:
    """For the first table's clips."""
    clips = tables[0]["clip"]
    rows = (table.iloc[pd.Index(table["clip"]).get_indexer(clips)] for table in tables)
    return np.array([guesses(own, target) for own in rows], float)


def _means(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """By groups that are numbered from 0."""
    sums = np.zeros((groups.max() + 1, *values.shape[1:]))
    np.add.at(sums, groups, values)
    return np.asarray((sums.T / np.bincount(groups)).T)


def _centred(values: np.ndarray, folds: np.ndarray) -> np.ndarray:
    numbers = np.unique(folds, return_inverse=True)[1]
    return np.asarray(values - _means(values, numbers)[numbers])
