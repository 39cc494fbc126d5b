"""Reliability, and whether each prediction goes with its own trait more than with the others."""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np
import pandas as pd

from voxtraits.corpus.agreement import icc_of_means
from voxtraits.evaluation.metrics import estimate, pooled
from voxtraits.evaluation.reference import reference_predictions
from voxtraits.evaluation.splits import Folds
from voxtraits.evaluation.target import Target
from voxtraits.evaluation.task import Task
from voxtraits.features.table import Features
from voxtraits.models.ridge import RidgeGrid
from voxtraits.names import SELECTED, TRANSCRIPT_COLUMN

# The columns of labels.csv that give a reliability. The first that a trait has is used.
SOURCES = {"stated_reliability": "stated", "icc": "raters", "alpha": "items"}
# Below this, a correction would mostly magnify noise.
MIN_RELIABILITY = 0.3
MEASURED, ALONE, JOINT = "measured", "ridge, traits alone", "ridge, traits jointly"
RELIABILITY_COLUMNS = [
    *("trait", "items", "raters", "stated", "one_clip", "speaker_mean", "metric", "estimate"),
    *("corrected_for", "corrected", "low", "high"),
]


def reliability_table(
    predictions: Mapping[str, pd.DataFrame], labels: pd.DataFrame, scores: pd.DataFrame
) -> pd.DataFrame:
    """Of the labels, of the `selected` predictions, and their correlation without the former's
    attenuation (Spearman 1904)."""
    rows, known = [], labels.set_index("trait").filter(SOURCES).rename(columns=SOURCES)
    correlations = scores[(scores["model"] == SELECTED) & scores["metric"].str.endswith("pearson")]
    for trait, table in predictions.items():
        given = known.loc[trait].dropna()
        row = {"trait": trait, **given} | _across_clips(table)
        # The speakers' r comes first, where there is one.
        for own in correlations[correlations["trait"] == trait].head(1).to_dict("records"):
            row |= {"metric": own["metric"], "estimate": own["estimate"]}
            if len(given) and given.iloc[0] >= MIN_RELIABILITY:
                ends = np.array([own["estimate"], own["low"], own["high"]]) / given.iloc[0] ** 0.5
                row |= dict(zip(["corrected", "low", "high"], ends.clip(-1, 1), strict=True))
                row["corrected_for"] = given.index[0]
        rows.append(row)
    return pd.DataFrame(rows, columns=RELIABILITY_COLUMNS)


def trait_matrix(
    targets: Mapping[str, Target],
    predictions: Mapping[str, pd.DataFrame],
    sets: Iterable[Features],
    folds: Folds,
) -> pd.DataFrame:
    """Each source's score for a `predicted` trait against each `measured` trait.

    Fitting traits jointly borrows strength, but makes their predictions more alike. The reference
    ridge on the widest of the `sets` shows by how much.
    """
    features = max(sets, key=lambda own: len(own.names))
    ordered = {trait: target for trait, target in targets.items() if target.is_ordered}
    measured = {t: pd.Series(target.values, target.clips) for t, target in ordered.items()}
    by_speaker = all(target.headline == "speaker_pearson" for target in ordered.values())
    rows = []
    for trait, target in ordered.items():
        own = predictions[trait]
        itself = own.assign(score=own["clip"].map(measured[trait]), baseline=0.0)
        sources = {MEASURED: itself, SELECTED: own}
        if len(ordered) > 1:
            sources.update(
                _with_and_without_others(Task.of(target, features.with_copies([])), folds)
            )
        for source, table in sources.items():
            for other, values in measured.items():
                both = table.assign(target=table["clip"].map(values)).dropna(subset="target")
                metric = "speaker_pearson" if by_speaker else "pearson"
                rows.append((source, trait, other, estimate(both, metric) if len(both) else np.nan))
    return pd.DataFrame(rows, columns=["source", "predicted", "measured", "estimate"])


def _with_and_without_others(task: Task, folds: Folds) -> Iterator[tuple[str, pd.DataFrame]]:
    for source, joint in ((ALONE, 0), (JOINT, RidgeGrid().joint[0])):
        tables = [reference_predictions(task, fold, joint=joint) for fold in folds.few()]
        yield source, pd.concat(tables, ignore_index=True)


def _across_clips(predictions: pd.DataFrame) -> dict[str, float]:
    """The one-way ICC of the scores of a speaker's clips: for one clip, and for their mean."""
    table = predictions[predictions["repeat"] == 0]
    if TRANSCRIPT_COLUMN in table:
        # A transcript would only agree with itself.
        table = table[table[TRANSCRIPT_COLUMN].isna() | ~table.duplicated(TRANSCRIPT_COLUMN)]
    scores = pooled(table).groupby("speaker")["score"]
    own = scores.agg(["count", "mean", "var"]).query("count > 1")
    if len(own) < 3:
        return {}
    single, mean = icc_of_means(own["count"], own["mean"], own["var"])
    return {"one_clip": single, "speaker_mean": mean}
