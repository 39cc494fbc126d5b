"""Explain every trait with one set of named features."""

from pathlib import Path

import pandas as pd

from voxtraits.csvfile import read_csv, write_csv
from voxtraits.evaluation.explanation import explain
from voxtraits.steps.features import read_features
from voxtraits.steps.tasks import read_task


def explain_traits(
    traits: list[str], seed: int, clips: Path, targets: Path, array: Path, folds: Path, table: Path
) -> None:
    names, tables = read_features([array]).names, {}
    for trait in traits:
        task = read_task(trait, array.stem, [], clips, targets, [array])
        tables[trait] = explain(task, names, read_csv(folds), seed)
    write_csv(pd.concat(tables, names=["trait"]).reset_index(0), table)
