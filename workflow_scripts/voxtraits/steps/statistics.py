"""Score a dataset's predictions."""

from pathlib import Path

import pandas as pd

from voxtraits.csvfile import read_csv, write_csv
from voxtraits.evaluation.metrics import Bootstrap
from voxtraits.evaluation.scoring import comparison_table, published_table, score_table
from voxtraits.evaluation.selection import winners
from voxtraits.names import slug
from voxtraits.steps.selection import read_by_trait


def score(
    resamples: int,
    seed: int,
    clips: Path,
    predictions: list[Path],
    searches: list[Path],
    scores: Path,
    comparisons: Path,
    inner: Path,
) -> None:
    tables, bootstrap = (
        read_by_trait(predictions),
        Bootstrap(read_csv(clips)["speaker"], resamples, seed),
    )
    write_csv(score_table(tables, bootstrap), scores)
    write_csv(comparison_table(tables, bootstrap), comparisons)
    summaries = []
    for trait, found in read_by_trait(searches).items():
        summary = winners(found).groupby(["features", "model"], sort=False)[["mean", "auc"]].mean()
        for note in ("capped", "approximate"):
            summary[note] = [note in found[key] and found[key][note].any() for key in summary.index]
        summaries.append(summary.reset_index().assign(trait=trait))
    write_csv(pd.concat(summaries), inner)


def compare_published(figures: dict[str, dict[str, float]], scores: Path, published: Path) -> None:
    uars = {source: {slug(t): uar for t, uar in row.items()} for source, row in figures.items()}
    write_csv(published_table(read_csv(scores), uars), published)
