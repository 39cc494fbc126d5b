"""Does the voice predict a trait, or only something that goes with it?"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import logit
from scipy.stats import spearmanr

from voxtraits.evaluation.metrics import Bootstrap
from voxtraits.evaluation.protocol import cross_validate
from voxtraits.evaluation.scoring import paired_row, score_row
from voxtraits.evaluation.splits import TEST, each_fold
from voxtraits.evaluation.task import Learner, Task
from voxtraits.models.logistic import Logistic
from voxtraits.models.prepare import Preparer

MAX_GROUPS = 8
MAX_CATEGORIES = 100
MIN_SPEAKERS_PER_CLASS = 3


def check_confounds(
    recording: Task,
    covariates: pd.DataFrame,
    folds: pd.DataFrame,
    voice: pd.DataFrame,
    validation: pd.DataFrame,
    bootstrap: Bootstrap,
) -> Iterator[dict[str, Any]]:
    """One trait's checks. `recording` has the recording properties as its features.

    `covariates` is by clip. `voice` and `validation` are the tables of `selected`.
    """
    if recording.x.size:
        ridge = Learner("ridge", {"alpha": [0.3], "gamma": ["auto"]})
        baseline = cross_validate(ridge, recording, folds).predictions
        yield {"check": "recording"} | score_row(bootstrap, baseline, "uar")
    if covariates.empty:
        return
    alone, both = _stack(recording, _encode(covariates), folds, voice, validation)
    yield {"check": "covariates"} | score_row(bootstrap, alone, "uar")
    yield {"check": "covariates+voice"} | score_row(bootstrap, both, "uar")
    yield {"check": "gain"} | paired_row(bootstrap, both, alone)
    for name in covariates:
        groups = _groups(covariates[name]).reindex(voice["clip"]).to_numpy()
        for group, rows in voice.groupby(groups):
            speakers = rows.groupby("label")["speaker"].nunique().reindex([0, 1], fill_value=0)
            enough = speakers.min() >= MIN_SPEAKERS_PER_CLASS
            result = score_row(bootstrap, rows, "uar") if enough else {}
            yield {"check": "within", "group": f"{name}: {group}"} | result


def rates_go_with_labels(clips: pd.DataFrame, rates: pd.Series) -> Iterator[dict[str, Any]]:
    """Spearman's correlation, over speakers, of the original sample rate with the label."""
    means = clips.assign(rate=rates).groupby("speaker")[["rate", "label"]].mean().round(6)
    if (means.nunique() > 1).all():
        result = spearmanr(means["rate"], means["label"])
        yield {"check": "sample_rate", "estimate": result.statistic, "p_value": result.pvalue}


def _stack(
    task: Task, x: pd.DataFrame, folds: pd.DataFrame, voice: pd.DataFrame, validation: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Logistic regression on the covariates, without and with the voice model's log-odds.

    It is trained on the log-odds from the inner folds, so no test speaker reaches it.
    """
    labels = task.clips.set_index("clip")["label"]
    alone, both = [], []

    def decide(train: pd.DataFrame, test: pd.DataFrame) -> np.ndarray:
        preparer = Preparer()
        model = Logistic().fit(preparer.fit_transform(train.to_numpy()), labels[train.index])
        return model.predict(preparer.transform(test.to_numpy()))

    for place, roles in each_fold(folds):
        test, inner = (table.merge(pd.DataFrame([place])) for table in (voice, validation))
        train, tested = x.loc[labels.index[task.roles(roles) != TEST]], x.loc[test["clip"]]
        alone.append(test.assign(prediction=decide(train, tested)))
        odds = logit(test["probability"].to_numpy().clip(1e-12, 1 - 1e-12))
        train = x.loc[inner["clip"]].assign(_voice=inner["log_odds"].to_numpy())
        both.append(test.assign(prediction=decide(train, tested.assign(_voice=odds))))
    return pd.concat(alone, ignore_index=True), pd.concat(both, ignore_index=True)


def _encode(covariates: pd.DataFrame) -> pd.DataFrame:
    """Numbers as they are, and a column for each category, also where categories are numbers."""
    columns = [covariates.select_dtypes("number")]
    for name, values in covariates.items():
        if name not in columns[0] or 2 < values.nunique() <= MAX_GROUPS:
            common = values.where(values.isin(values.value_counts().index[:MAX_CATEGORIES]))
            columns.append(pd.get_dummies(common, prefix=name, dummy_na=True))
    return pd.concat(columns, axis=1).astype(float)


def _groups(values: pd.Series) -> pd.Series:
    if pd.api.types.is_numeric_dtype(values) and values.nunique() > MAX_GROUPS:
        median = values.median()
        halves = (values > median).map({False: f"up to {median:g}", True: f"over {median:g}"})
        return halves.where(values.notna())
    return values.where(values.isin(values.value_counts().index[:MAX_GROUPS]))
