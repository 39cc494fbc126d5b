"""Does the voice predict a trait, or only something that goes with it?"""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.stats import spearmanr
from sklearn.linear_model import Ridge as LinearRidge

from voxtraits.corpus.parts import weighted_mean
from voxtraits.evaluation.bootstrap import Bootstrap, Measure
from voxtraits.evaluation.covariates import Adjustment, Covariates
from voxtraits.evaluation.inference import against_chance, holm, inflation
from voxtraits.evaluation.learner import Learner
from voxtraits.evaluation.metrics import correlation, pooled
from voxtraits.evaluation.protocol import cross_validate
from voxtraits.evaluation.readout import decide, find_cuts, guesses
from voxtraits.evaluation.scoring import score_row
from voxtraits.evaluation.sign_flips import MIN_FREE_SPEAKERS, joint_p_value
from voxtraits.evaluation.splits import PLACE, Folds
from voxtraits.evaluation.target import Target
from voxtraits.evaluation.task import Task
from voxtraits.models.ridge import Ridge
from voxtraits.names import listing
from voxtraits.plugins import Plugin

MIN_GROUP_SPEAKERS, MIN_SPEAKERS_PER_CLASS = 5, 3
COLUMNS = [
    *("trait", "check", "group", "estimate", "low", "high", "p_value", "p_adjusted"),
    *("n_clips", "n_speakers", "metric", "chance"),
]
Row = dict[str, Any]


@dataclass
class Voice:
    """One trait's `selected` pipeline, with its predictions in the outer and the inner folds."""

    target: Target
    predictions: pd.DataFrame
    validation: pd.DataFrame

    def of(self, table: pd.DataFrame) -> Target:
        """The target's rows for a table's clips, each labelled as in its fold."""
        own = self.target[pd.Index(self.target.clips).get_indexer(table["clip"])]
        if own.fold_labels is None:
            return own
        return replace(own, label=own.fold_labels[np.arange(len(own)), table["fold"]])

    def guess(self, table: pd.DataFrame) -> np.ndarray:
        """What it says of each column of the target's `truth`."""
        return np.column_stack([guesses(table, self.target)])


def recording_properties(
    clips: pd.DataFrame, parts: pd.DataFrame, recordings: pd.DataFrame
) -> pd.DataFrame:
    """What can be told of each clip without listening. Without audio, that is nothing."""
    duration = clips.set_index("clip")["duration"]
    if "rms" not in recordings:
        return duration.to_frame()[[]]
    measured = weighted_mean(recordings.set_index("recording"), parts)
    return measured.assign(rms=np.log(measured["rms"]), duration=duration)


def confound_table(
    voices: Iterable[Voice],
    properties: pd.DataFrame,
    covariates: Covariates,
    folds: Folds,
    flips: pd.DataFrame,
    bootstrap: Bootstrap,
) -> pd.DataFrame:
    """Each kind of check is a Holm family."""
    rows = []
    for voice in voices:
        found = list(check_recordings(voice.target, properties, folds, bootstrap))
        if covariates.names:
            found += check_baselines(voice, covariates, bootstrap)
            found.append(check_gain(voice, covariates, flips, bootstrap))
            found += check_groups(voice, covariates, bootstrap)
        rows += [{"trait": voice.target.name} | row for row in found]
    table = pd.DataFrame(rows, columns=COLUMNS)
    return table.assign(p_adjusted=table.groupby("check")["p_value"].transform(holm))


def check_recordings(
    target: Target, properties: pd.DataFrame, folds: Folds, bootstrap: Bootstrap
) -> Iterator[Row]:
    """What `ridge` makes of the recordings' properties, and whether the sample rate is a clue.

    Both rest on the speakers who are tested.
    """
    if properties.empty:
        return
    own = properties.loc[target.clips]
    ridge = Learner(Plugin.of("ridge", Ridge), {"alpha": [0.3], "gamma": ["auto"]})
    predictions = cross_validate(ridge, Task(target, own.to_numpy()), folds).predictions
    yield _scored("recording", target.headline, predictions, bootstrap)
    if target.is_ordered:
        pair = pd.DataFrame({"rate": own["sample_rate"].to_numpy(), "trait": target.truth[:, 0]})
        tested = pd.Index(target.speakers).isin(predictions["speaker"])
        means = pair[tested].groupby(target.groups[tested]).mean().round(6)
        if (means.nunique() > 1).all():
            result = spearmanr(means["rate"], means["trait"])
            row = {"estimate": result.statistic, "p_value": result.pvalue, "metric": "spearman"}
            yield {"check": "sample_rate"} | row


def check_baselines(voice: Voice, covariates: Covariates, bootstrap: Bootstrap) -> Iterator[Row]:
    """A linear model on the covariates, without and with the voice's prediction.

    It is trained on predictions from the inner folds, so no test speaker reaches it.
    """
    target = voice.target[covariates.are_known(voice.target.clips)]
    if not target.is_complete:
        return
    clips = pd.Index(target.clips)
    design = covariates.design(target.clips, len(set(target.speakers)))
    validation = voice.validation[voice.validation["clip"].isin(clips)].groupby(PLACE)
    found: dict[str, list[pd.DataFrame]] = {"covariates": [], "covariates+voice": []}
    for place, test in voice.predictions[voice.predictions["clip"].isin(clips)].groupby(PLACE):
        if place not in validation.groups:
            continue
        train = validation.get_group(place)
        if not (known := voice.of(train)).is_complete:
            continue
        alone = [design[clips.get_indexer(table["clip"])] for table in (train, test)]
        scaled = [voice.guess(table) / known.truth.std(axis=0) for table in (train, test)]
        centre = scaled[0].mean(axis=0)
        both = [sparse.hstack([x, own - centre]) for x, own in zip(alone, scaled, strict=True)]
        found["covariates"].append(_linear(known, alone, test))
        found["covariates+voice"].append(_linear(known, both, test))
    for check, tables in found.items():
        if tables:
            yield _scored(check, target.headline, pd.concat(tables, ignore_index=True), bootstrap)


def check_gain(
    voice: Voice, covariates: Covariates, flips: pd.DataFrame, bootstrap: Bootstrap
) -> Row:
    """The correlation of the predictions with the trait, once the covariates are out of both.

    No baseline is subtracted, so one that does badly by luck cannot inflate it.
    """
    table = voice.predictions[covariates.are_known(voice.predictions["clip"])]
    row = {"check": "gain", "group": listing(covariates.names), "metric": "partial_pearson"}
    row |= {"n_clips": table["clip"].nunique(), "n_speakers": table["speaker"].nunique()}
    measure = _partial_correlation(voice, table, covariates, bootstrap) if len(table) else None
    if measure is None:
        return row | {"chance": 0, "p_value": 1.0}
    result = against_chance(measure, inflation(voice.predictions))
    result.p_value = joint_p_value(flips, voice.target.name, "beyond_covariates", result.p_value)
    return row | {"chance": 0} | asdict(result)


def _partial_correlation(
    voice: Voice, table: pd.DataFrame, covariates: Covariates, bootstrap: Bootstrap
) -> Measure | None:
    """Over speakers where the headline is. None if the covariates use up the speakers."""
    speakers, by_speaker = table["speaker"], voice.target.headline == "speaker_pearson"
    count, clips_each = speakers.nunique(), speakers.map(speakers.value_counts()).to_numpy()
    scale = 1 / np.sqrt(clips_each) if by_speaker else np.ones(len(table))
    adjustment = Adjustment(covariates.design(table["clip"], count), scale)
    if count - adjustment.rank < MIN_FREE_SPEAKERS:
        return None

    def residuals(columns: np.ndarray) -> np.ndarray:
        """Unordered classes have a column each, and those are laid end to end."""
        return (adjustment.remove(columns * scale[:, None]) / scale[:, None]).T.ravel()

    truth = voice.of(table).truth
    pair = pd.DataFrame({"guess": residuals(voice.guess(pooled(table))), "truth": residuals(truth)})
    pair.index = pd.Index(np.tile(speakers, truth.shape[1]))
    pair = pair.groupby(level=0).mean() if by_speaker else pair
    measure = correlation(bootstrap, pair.index.to_series(), pair, np.zeros(len(pair), int))
    free_share = (count - adjustment.rank + 1) / count
    speakers_left, widening = measure.speakers * free_share, measure.widening / free_share
    return replace(measure, speakers=speakers_left, widening=widening)


def check_groups(voice: Voice, covariates: Covariates, bootstrap: Bootstrap) -> Iterator[Row]:
    """How the voice does within each group. A group may lie mostly on one side of the threshold,
    so the metric is one that needs none."""
    target, table = voice.target, pooled(voice.predictions)
    metric = "auc" if target.headline == "uar" and len(target.classes) == 2 else target.headline
    for name in covariates.names:
        groups = covariates.groups(name).reindex(table["clip"]).to_numpy()
        for group, rows in table.groupby(groups):
            row = {"check": "within", "group": f"{name}: {group}", "metric": metric}
            if is_large_enough(rows, target):
                row |= score_row(bootstrap, rows, metric, inflation(voice.predictions))
            yield row


def is_large_enough(rows: pd.DataFrame, target: Target) -> bool:
    """Whether a group's predictions can be scored."""
    if target.rests_on_score:
        return bool(rows["speaker"].nunique() >= MIN_GROUP_SPEAKERS)
    speakers = rows.groupby("label")["speaker"].nunique()
    return len(speakers) == len(target.classes) and speakers.min() >= MIN_SPEAKERS_PER_CLASS


def _scored(check: str, metric: str, predictions: pd.DataFrame, bootstrap: Bootstrap) -> Row:
    return {"check": check, "metric": metric} | score_row(bootstrap, predictions, metric)


def _linear(known: Target, designs: list[sparse.csr_array], test: pd.DataFrame) -> pd.DataFrame:
    """The test clips' table, with the predictions of a ridge regression in place of the voice's."""
    model = LinearRidge(tol=1e-8).fit(designs[0], known.truth)
    fitted, output = map(model.predict, designs)
    if known.rests_on_score:
        return test.assign(score=output, baseline=known.values.mean())
    return test.assign(prediction=decide(output, find_cuts(fitted, known, regressed=True)))
