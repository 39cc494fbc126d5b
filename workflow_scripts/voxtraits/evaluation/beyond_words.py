"""Does the sound improve on what the words predict?

A model of the words also fits chance, and a sound that follows the words can cancel some of that
error without holding anything about the trait. So the sound is judged by a model of its own, whose
held-out predictions must go with the trait both alone and with the words' predictions held fixed.
"""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import pandas as pd

from voxtraits.config.learning import Evaluation
from voxtraits.evaluation.bootstrap import Bootstrap
from voxtraits.evaluation.confounds import Voice
from voxtraits.evaluation.inference import against_chance, holm, inflation
from voxtraits.evaluation.learner import Learner
from voxtraits.evaluation.metrics import MIN_SPEAKERS_A_FOLD, correlation, pooled
from voxtraits.evaluation.protocol import cross_validate
from voxtraits.evaluation.scoring import score_row
from voxtraits.evaluation.splits import PLACE, Folds, leaves_one_out
from voxtraits.evaluation.stacking import Outcomes, selected_predictions, with_stack
from voxtraits.evaluation.target import Target
from voxtraits.evaluation.task import Task
from voxtraits.features.source import SOUND, WORDS
from voxtraits.features.table import Features, split
from voxtraits.models.ridge import Ridge
from voxtraits.names import PipelineName
from voxtraits.plugins import Plugin

COLUMNS = [
    *("trait", "check", "metric", "estimate", "low", "high", "p_value", "p_adjusted"),
    *("n_clips", "n_speakers", "chance"),
]
Row = dict[str, Any]


def beyond_words_table(
    targets: Mapping[str, Target],
    outcomes: Mapping[str, Outcomes],
    sets: Mapping[str, Features],
    folds: Folds,
    bootstrap: Bootstrap,
    settings: Evaluation,
) -> pd.DataFrame:
    """For each trait: the `words` alone, the `sound` alone, and the sound's `gain`.

    `sets` are all that the pipelines use. Without both words and sound, the table is empty.
    """
    rows, sources = [], {source == WORDS for own in sets.values() for source in own.sources}
    for trait, target in targets.items() if len(sources) > 1 else ():
        sides = dict(_sides(target, outcomes[trait], sets, folds, settings))
        found = [
            {"check": side, "metric": target.headline} | score_row(bootstrap, own, target.headline)
            for side, own in sides.items()
        ]
        found.append(gain(target, sides[WORDS], sides[SOUND], bootstrap))
        rows += [{"trait": trait} | row for row in found]
    table = pd.DataFrame(rows, columns=COLUMNS)
    return table.assign(p_adjusted=table.groupby("check")["p_value"].transform(holm))


def gain(target: Target, words: pd.DataFrame, sound: pd.DataFrame, bootstrap: Bootstrap) -> Row:
    """The partial correlation of the sound's predictions with the trait, given the words'.

    Its p-value is the larger of its own and that of the plain correlation.
    """
    units, (truth, said, heard) = _columns(target, words, sound)
    speakers, folds = units["speaker"], units.groupby(PLACE).ngroup().to_numpy()

    def tested(guess: np.ndarray, wanted: np.ndarray, used: int) -> Row:
        """Unordered classes have a column each, and those are laid end to end."""
        pair = pd.DataFrame({"guess": guess.T.ravel(), "truth": wanted.T.ravel()})
        each = truth.shape[1]
        measure = correlation(bootstrap, pd.concat([speakers] * each), pair, np.tile(folds, each))
        return asdict(
            against_chance(replace(measure, speakers=measure.speakers - used), inflation(sound))
        )

    def residuals(values: np.ndarray) -> np.ndarray:
        left = values - said @ np.linalg.lstsq(said, values)[0]
        return np.asarray(left * (np.abs(left).max() > 1e-9))

    row = tested(residuals(heard), residuals(truth), said.shape[1])
    row["p_value"] = max(row["p_value"], tested(heard, truth, 0)["p_value"])
    sizes = {"n_clips": sound["clip"].nunique(), "n_speakers": speakers.nunique()}
    return {"check": "gain", "metric": "partial_pearson", "chance": 0} | sizes | row


def _sides(
    target: Target,
    outcomes: Outcomes,
    sets: Mapping[str, Features],
    folds: Folds,
    settings: Evaluation,
) -> Iterator[tuple[str, pd.DataFrame]]:
    """What is selected among the pipelines of the words alone, and of the sound alone.

    A side that is only ever fused with the other gets `ridge` on each of its sets.
    """
    parts = {part: own for name, each in sets.items() for part, own in split(name, each).items()}
    for side in (WORDS, SOUND):
        pure = [name for name, own in {**sets, **parts}.items() if _is_only(side, own)]
        found = {k: own for k, own in outcomes.items() if k.features.partition("@")[0] in pure}
        if not found:
            ridge = Learner.of(Plugin.of("ridge", Ridge), {}, settings)
            for name in pure:
                task = Task.of(target, parts[name].with_copies([]))
                found[PipelineName(name, ridge.name)] = cross_validate(ridge, task, folds)
        yield side, selected_predictions(with_stack(found, target, folds, settings))


def _is_only(side: str, features: Features) -> bool:
    return all((source == WORDS) == (side == WORDS) for source in features.sources)


def _columns(
    target: Target, words: pd.DataFrame, sound: pd.DataFrame
) -> tuple[pd.DataFrame, list[np.ndarray]]:
    """The observations, and their truth and each side's guess, standardised within folds.

    Where the trait is the speaker's, so is an observation.
    """
    words = sound[[*PLACE, "clip"]].merge(words)
    voice, keys = Voice(target, sound, sound), sound[[*PLACE, "speaker", "clip"]]
    truth = voice.of(sound).truth
    sizes = keys.groupby(PLACE)["speaker"].nunique()
    if leaves_one_out(sound) or sizes.mean() < MIN_SPEAKERS_A_FOLD:
        words, sound, keys = pooled(words), pooled(sound), keys.assign(fold=0)
    keys = keys.drop(columns="clip") if target.is_by_speaker else keys
    index = pd.MultiIndex.from_frame(keys)
    means = [
        pd.DataFrame(values, index).groupby(list(keys)).mean()
        for values in (truth, voice.guess(words), voice.guess(sound))
    ]
    return means[0].index.to_frame(index=False), list(map(_standardised, means))


def _standardised(values: pd.DataFrame) -> np.ndarray:
    folds = values.groupby(PLACE)
    spread = folds.transform("std")
    scaled = (values - folds.transform("mean")) / spread
    return scaled.where(spread > 1e-12 * values.abs().max(), 0).to_numpy()
