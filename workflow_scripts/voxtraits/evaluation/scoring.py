"""From predictions to bootstrap replicates, and from those to scores and paired comparisons."""

from collections.abc import Mapping
from dataclasses import asdict, fields
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from voxtraits.evaluation.bootstrap import Bootstrap, Measure
from voxtraits.evaluation.inference import against_chance, difference, holm, inflation
from voxtraits.evaluation.metrics import METRICS, estimate
from voxtraits.evaluation.repeats import once_each
from voxtraits.evaluation.selection import Tables
from voxtraits.evaluation.sign_flips import joint_p_value
from voxtraits.evaluation.splits import PLACE, leaves_one_out
from voxtraits.evaluation.target import Target
from voxtraits.names import SELECTED, slug

NAME_COLUMNS = ["trait", "features", "model", "metric"]
COMPARISON_COLUMNS = [
    *("trait", "between", "within", "a", "b", "metric"),
    *("estimate", "low", "high", "p_value"),
]
OFFICIAL_COLUMNS = ["trait", "metric", "estimate", "n_clips", "n_speakers", "seen_speakers", "note"]


def resample(
    predictions: Mapping[str, Tables], targets: Mapping[str, Target], bootstrap: Bootstrap
) -> pd.DataFrame:
    """The replicates: a row for each trait, pipeline and metric that applies to them."""
    rows = []
    for trait, tables in predictions.items():
        metrics, headline = metrics_of(targets[trait]), targets[trait].headline
        for name, by_clip in tables.items():
            table = once_each(by_clip)
            shared = {"trait": trait, **name._asdict()} | _describe(table)
            for key in metrics:
                measure = METRICS[key].measure(bootstrap, table)
                rows.append(shared | {"metric": key, "headline": key == headline} | vars(measure))
    return pd.DataFrame(rows)


def metrics_of(target: Target) -> list[str]:
    offers = target.offers
    return [key for key, metric in METRICS.items() if metric.needs <= offers]


def score_table(replicates: pd.DataFrame, flips: pd.DataFrame) -> pd.DataFrame:
    """The headline of `selected` has the p-value of the claim `predicts`, and is a Holm family.

    Each other metric has two families: `selected`, and the rest.
    """
    rows = []
    for row in replicates.to_dict("records"):
        tested = {key: row[key] for key in NAME_COLUMNS} | _test(row)
        if row["headline"] and row["model"] == SELECTED:
            tested["p_value"] = joint_p_value(flips, row["trait"], "predicts", tested["p_value"])
        rows.append(tested | {"headline": row["headline"]})
    table = pd.DataFrame(rows)
    families = table.groupby(
        [table["model"] == SELECTED, table["metric"].mask(table["headline"], "")]
    )
    return table.assign(p_adjusted=families["p_value"].transform(holm))


def comparison_table(replicates: pd.DataFrame) -> pd.DataFrame:
    """a minus b in the headline, for feature sets under one model and models on one feature set."""
    rows = []
    for trait, own in replicates[replicates["headline"]].groupby("trait", sort=False):
        for a, b in combinations(own.to_dict("records"), 2):
            if a["model"] == b["model"]:
                pair = {"between": "features", "within": a["model"]}
                pair |= {"a": a["features"], "b": b["features"]}
            elif a["features"] == b["features"]:
                pair = {"between": "models", "within": a["features"]}
                pair |= {"a": a["model"], "b": b["model"]}
            else:
                continue
            gap = difference(_measure(a), _measure(b), a["inflation"])
            rows.append({"trait": trait, "metric": a["metric"]} | pair | asdict(gap))
    table = pd.DataFrame(rows, columns=COMPARISON_COLUMNS)
    families = table.groupby(comparison_families(table))
    return table.assign(p_adjusted=families["p_value"].transform(holm))


def comparison_families(comparisons: pd.DataFrame) -> pd.Series:
    """Three questions: which model is better, which single set, and whether a fusion is."""
    fuses = ["+" in a + b for a, b in zip(comparisons["a"], comparisons["b"], strict=True)]
    return comparisons["between"].mask(np.array(fuses, bool), "fusions")


def official_table(
    targets: Mapping[str, Target],
    predictions: Mapping[str, pd.DataFrame],
    leaking: Mapping[str, pd.DataFrame],
) -> pd.DataFrame:
    """`selected` on the whole of a given test set, for the traits where some of it leaks."""
    rows = []
    for trait, seen in leaking.items():
        if seen.empty:
            continue
        table = once_each(pd.concat([predictions[trait], seen], ignore_index=True))
        sizes = len(table), table["speaker"].nunique(), seen["speaker"].nunique()
        for key in metrics_of(targets[trait]):
            rows.append(
                (trait, key, estimate(table, key), *sizes, "leaks: test speakers also train")
            )
    return pd.DataFrame(rows, columns=OFFICIAL_COLUMNS)


def published_table(
    scores: pd.DataFrame, published: Mapping[str, Mapping[str, float]]
) -> pd.DataFrame:
    """Whether each published UAR lies inside the interval of `selected`."""
    ours = scores[(scores["model"] == SELECTED) & (scores["metric"] == "uar")]
    rows = [
        (source, slug(trait), value)
        for source, uars in published.items()
        for trait, value in uars.items()
    ]
    table = pd.DataFrame(rows, columns=["source", "trait", "published"])
    table = table.merge(ours[["trait", "estimate", "low", "high"]])
    return table.assign(inside=table["published"].between(table["low"], table["high"]))


def score_row(
    bootstrap: Bootstrap, predictions: pd.DataFrame, metric: str, factor: float | None = None
) -> dict[str, Any]:
    """One metric with its interval and its test. A pooled table needs its inflation `factor`."""
    table = once_each(predictions)
    row = _describe(table) | vars(METRICS[metric].measure(bootstrap, table))
    return _test(row | {"inflation": factor or row["inflation"]})


def _describe(predictions: pd.DataFrame) -> dict[str, Any]:
    """`one_class` flags a model that gave every clip the same class in each fold."""
    folds = predictions.groupby(PLACE)
    is_left_out = leaves_one_out(predictions)
    classes = predictions["prediction"].nunique() if is_left_out else folds["prediction"].nunique()
    return {
        "inflation": inflation(predictions),
        "n_clips": predictions["clip"].nunique(),
        "n_speakers": predictions["speaker"].nunique(),
        "one_class": bool(np.all(classes == 1)),
    }


def _measure(row: Mapping[str, Any]) -> Measure:
    return Measure(**{field.name: row[field.name] for field in fields(Measure)})


def _test(row: Mapping[str, Any]) -> dict[str, Any]:
    result = asdict(against_chance(_measure(row), row["inflation"]))
    sizes = {key: row[key] for key in ("n_clips", "n_speakers", "one_class", "chance")}
    return result | {"p_adjusted": float("nan")} | sizes
