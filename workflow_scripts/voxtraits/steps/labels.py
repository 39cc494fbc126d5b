"""Label the clips."""

from pathlib import Path

import pandas as pd

from voxtraits.config.dataset import Dataset
from voxtraits.corpus.agreement import agreement
from voxtraits.corpus.labels import make_labels
from voxtraits.corpus.recordings import Annotations
from voxtraits.csvfile import read_csv, write_csv
from voxtraits.steps.files import read_json


def label(
    dataset: Dataset,
    annotations: Path,
    sources: Path,
    clips: Path,
    targets: Path,
    summary: Path,
    ratings: Path,
) -> None:
    known, parts = read_json(annotations, Annotations), read_csv(sources)
    by_clip = parts.groupby("clip", sort=False)
    table = (
        by_clip[["speaker"]].first().assign(duration=by_clip["seconds"].sum(min_count=1).round(6))
    )
    # A joined clip takes its covariates from its longest part.
    longest = parts.sort_values("seconds", kind="stable").groupby("clip")["recording"].last()
    table = table.assign(**{name: longest.map(values) for name, values in known.columns.items()})
    scores, by_rater, rows = table[[]], [table[[]]], []
    for trait, rated in known.traits.items():
        labels = make_labels(rated, parts, dataset, trait)
        table[trait], scores[trait] = labels.label.astype("Int64"), labels.target
        counts = {"low": (labels.label == 0).sum(), "high": (labels.label == 1).sum()}
        counts |= {"missing": labels.label.isna().sum(), "unmatched": len(known.unmatched)}
        rule = {"trait": trait, "rule": labels.rule, "threshold": labels.threshold}
        rows.append(rule | counts | agreement(labels.ratings.loc[labels.units], labels.same_raters))
        by_rater.append(labels.ratings.mean(axis=1).rename(trait))
        if labels.same_raters:
            by_rater.append(labels.ratings.add_prefix(f"{trait}:"))
    write_csv(table.reset_index(), clips)
    write_csv(scores.reset_index(), targets)
    write_csv(pd.concat(by_rater, axis=1).reset_index(), ratings)
    write_csv(pd.DataFrame(rows) if rows else pd.DataFrame(columns=["trait"]), summary)
