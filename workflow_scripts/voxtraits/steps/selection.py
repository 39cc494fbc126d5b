"""Follow the inner folds' choice of feature set and model."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from voxtraits.csvfile import read_csv, write_csv
from voxtraits.evaluation.selection import choose, follow
from voxtraits.steps.files import identify

ByTrait = dict[str, dict[tuple[str, str], pd.DataFrame]]


def read_by_trait(paths: Sequence[Path]) -> ByTrait:
    tables: ByTrait = {}
    for (features, trait, model), path in identify(paths).items():
        tables.setdefault(trait, {})[features, model] = read_csv(path)
    return tables


def select(
    trait: str,
    searches: list[Path],
    tested: list[Path],
    validated: list[Path],
    search: Path,
    predictions: Path,
    validation: Path,
) -> None:
    choices = choose(read_by_trait(searches)[trait])
    write_csv(choices.assign(chosen=True), search)
    write_csv(follow(choices, read_by_trait(tested)[trait]), predictions)
    write_csv(follow(choices, read_by_trait(validated)[trait]), validation)
