"""Results across datasets."""

from pathlib import Path

import pandas as pd

from voxtraits.csvfile import read_csv, write_csv


def count_wins(
    datasets: list[dict[str, str | None]],
    scores: list[Path],
    inner: list[Path],
    best: Path,
    wins: Path,
) -> None:
    """A trait is won by the feature set with the best inner score, never the best test score."""
    headlines, traits = [], []
    for dataset, tested, searched in zip(datasets, scores, inner, strict=True):
        kind = {key: value or "not stated" for key, value in dataset.items()}
        headlines.append(
            read_csv(tested).query("model == 'selected' and metric == 'uar'").assign(**kind)
        )
        table = read_csv(searched).assign(wins=0, **kind)
        table.loc[table.groupby("trait")["auc"].idxmax(), "wins"] = 1
        traits.append(table)
    write_csv(pd.concat(headlines), best)
    counts = pd.concat(traits).groupby(["labelling", "style", "features"], sort=False)["wins"].sum()
    write_csv(counts.reset_index(), wins)
