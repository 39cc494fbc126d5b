"""The `selected` pipeline: the feature set and model that each outer fold's search prefers."""

from collections.abc import Mapping

import pandas as pd

from voxtraits.evaluation.splits import PLACE
from voxtraits.names import STACK, STACK_PIPELINE, PipelineName

# One trait's tables of one kind.
Tables = Mapping[PipelineName, pd.DataFrame]
INNER_SCORES = ["mean", "sd", "auc", "pearson", "merit"]
# In the stack's search, a set's name follows this in the column of its weight.
WEIGHT = "weight:"
WEIGHT_COLUMNS = ["trait", "features", "weight", "least", "most", "stack_selected"]


def winners(searches: Tables) -> pd.DataFrame:
    """The inner scores of each feature set and model's best candidate, in each outer fold."""
    columns = [*PLACE, *INNER_SCORES]
    tables = {key: search[search["chosen"]].filter(columns) for key, search in searches.items()}
    return pd.concat(tables, names=["features", "model"]).reset_index([0, 1]).reset_index(drop=True)


def choose(searches: Tables) -> pd.DataFrame:
    """One winner for each outer fold."""
    table = winners(searches)
    return table.loc[table.groupby(PLACE)["merit"].idxmax()].reset_index(drop=True)


def follow(choices: pd.DataFrame, tables: Tables) -> pd.DataFrame:
    """Each outer fold's rows from the table of what was chosen in that fold."""
    groups = choices.groupby(["features", "model"])
    parts = [tables[PipelineName(*name)].merge(chosen[PLACE]) for name, chosen in groups]
    return pd.concat(parts).sort_values(PLACE, kind="stable", ignore_index=True)


def selected(searches: Tables, tables: Tables) -> pd.DataFrame:
    return follow(choose(searches), tables)


def overall_best(searches: Tables) -> PipelineName:
    """The feature set and model with the best inner score on average, for use on new speakers."""
    means = winners(searches).groupby(["features", "model"])["merit"].mean()
    return PipelineName(*means.idxmax())


def best_of_each_set(table: pd.DataFrame) -> list[PipelineName]:
    """From a table of `winners`: each set with its best model on average, the best set first."""
    means = table.groupby(["features", "model"], sort=False)["merit"].mean()
    ranked = means.sort_values(ascending=False, kind="stable").reset_index()
    best = ranked.drop_duplicates("features")
    return list(map(PipelineName, best["features"], best["model"]))


def weights_table(searches: Mapping[str, Tables]) -> pd.DataFrame:
    """Each set's weight in any stack over the outer folds, and the share of those that chose it."""
    rows = []
    for trait, tables in searches.items():
        if STACK_PIPELINE in tables:
            chosen = (choose(tables)["model"] == STACK).mean()
            for column, own in tables[STACK_PIPELINE].filter(regex=f"^{WEIGHT}").items():
                name = column.removeprefix(WEIGHT)
                rows.append((trait, name, own.mean(), own.min(), own.max(), chosen))
    return pd.DataFrame(rows, columns=WEIGHT_COLUMNS)


def inner_table(searches: Mapping[str, Tables]) -> pd.DataFrame:
    """The winners' mean inner scores by trait, and whether any fit was capped or approximate."""
    summaries = []
    for trait, tables in searches.items():
        scores = winners(tables).drop(columns=[*PLACE, "sd"], errors="ignore")
        summary = scores.groupby(["features", "model"], sort=False).mean()
        for note in ("capped", "approximate"):
            summary[note] = [note in table and table[note].any() for table in tables.values()]
        summaries.append(summary.reset_index().assign(trait=trait))
    return pd.concat(summaries, ignore_index=True)


def as_one(tables: Mapping[str, Tables]) -> pd.DataFrame:
    """All traits' and pipelines' tables as one, with columns that say which each row is from."""
    named = {
        (name.features, trait, name.model): table
        for trait, own in tables.items()
        for name, table in own.items()
    }
    stacked = pd.concat(named, names=["features", "trait", "model"])
    return stacked.reset_index([0, 1, 2]).reset_index(drop=True)
