"""The tables of scores and paired comparisons of one dataset."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from itertools import combinations
from typing import Any

import pandas as pd

from voxtraits.evaluation.inference import against_chance, difference, holm, inflation
from voxtraits.evaluation.metrics import Bootstrap
from voxtraits.evaluation.selection import Tables
from voxtraits.names import SELECTED
from voxtraits.registry import REGRESSORS

COMPARISON_COLUMNS = ["trait", "between", "within", "a", "b", "metric", "estimate", "low", "high"]


def score_row(bootstrap: Bootstrap, predictions: pd.DataFrame, metric: str) -> dict[str, Any]:
    """`one_class` flags a model that gave every clip the same class in each fold."""
    result = against_chance(bootstrap.measure(predictions, metric), inflation(predictions))
    return asdict(result) | {
        "p_adjusted": float("nan"),
        "n_clips": predictions["clip"].nunique(),
        "n_speakers": predictions["speaker"].nunique(),
        "one_class": bool(
            (predictions.groupby(["repeat", "fold"])["prediction"].nunique() == 1).all()
        ),
    }


def paired_row(bootstrap: Bootstrap, a: pd.DataFrame, b: pd.DataFrame) -> dict[str, float]:
    return asdict(
        difference(bootstrap.measure(a, "uar"), bootstrap.measure(b, "uar"), inflation(a))
    )


def metrics_of(predictions: pd.DataFrame, model: str) -> Iterator[str]:
    yield from ("uar", "auc", "accuracy")
    if predictions["target"].notna().all():
        yield from ("pearson", "ccc") if model in REGRESSORS else ("pearson",)
    by_speaker = predictions.groupby("speaker")[["label", "target"]].nunique()
    if (by_speaker <= 1).all(axis=None):
        yield "speaker_uar"


def score_table(predictions: Mapping[str, Tables], bootstrap: Bootstrap) -> pd.DataFrame:
    """`predictions` is by trait. Each metric has two Holm families: `selected`, and the rest."""
    table = pd.DataFrame(
        {"trait": trait, "features": features, "model": model, "metric": metric}
        | score_row(bootstrap, rows, metric)
        for trait, tables in predictions.items()
        for (features, model), rows in tables.items()
        for metric in metrics_of(rows, model)
    )
    families = table.groupby([table["model"] == SELECTED, "metric"])
    return table.assign(p_adjusted=families["p_value"].transform(holm))


def comparison_table(predictions: Mapping[str, Tables], bootstrap: Bootstrap) -> pd.DataFrame:
    """UAR of a minus b, for feature sets under one model and for models on one feature set."""
    rows = []
    for trait, tables in predictions.items():
        for a, b in combinations(tables, 2):
            for side, between in enumerate(("features", "models")):
                if a[1 - side] == b[1 - side]:
                    names = [trait, between, a[1 - side], a[side], b[side], "uar"]
                    row = dict(zip(COMPARISON_COLUMNS, names, strict=False))
                    rows.append(row | paired_row(bootstrap, tables[a], tables[b]))
    table = pd.DataFrame(rows, columns=[*COMPARISON_COLUMNS, "p_value"])
    return table.assign(p_adjusted=table.groupby("between")["p_value"].transform(holm))


def published_table(
    scores: pd.DataFrame, published: Mapping[str, Mapping[str, float]]
) -> pd.DataFrame:
    """Whether each published UAR lies inside the interval of `selected`."""
    ours = scores.query("model == @SELECTED and metric == 'uar'")[
        ["trait", "estimate", "low", "high"]
    ]
    rows = [(source, *pair) for source, uars in published.items() for pair in uars.items()]
    table = pd.DataFrame(rows, columns=["source", "trait", "published"]).merge(ours)
    return table.assign(inside=table["published"].between(table["low"], table["high"]))
