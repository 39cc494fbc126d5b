"""The `selected` pipeline: the feature set and model that each outer fold's search prefers."""

from collections.abc import Mapping

import pandas as pd

# Tables by feature set and model.
Tables = Mapping[tuple[str, str], pd.DataFrame]
PLACE = ["repeat", "fold"]


def winners(searches: Tables) -> pd.DataFrame:
    """The inner scores of each feature set and model's best candidate, in each outer fold."""
    columns = [*PLACE, "mean", "sd", "auc"]
    tables = {key: search.loc[search["chosen"], columns] for key, search in searches.items()}
    return pd.concat(tables, names=["features", "model"]).reset_index([0, 1]).reset_index(drop=True)


def choose(searches: Tables) -> pd.DataFrame:
    """One winner for each outer fold, by inner AUC, which is less noisy than UAR."""
    table = winners(searches)
    return table.loc[table.groupby(PLACE)["auc"].idxmax()].reset_index(drop=True)


def follow(choices: pd.DataFrame, tables: Tables) -> pd.DataFrame:
    """Each outer fold's rows from the table of what was chosen in that fold."""
    parts = [
        tables[key].merge(chosen[PLACE]) for key, chosen in choices.groupby(["features", "model"])
    ]
    return pd.concat(parts).sort_values(PLACE, kind="stable", ignore_index=True)


def overall_best(searches: Tables) -> tuple[str, str]:
    """The feature set and model with the best inner score on average, for use on new speakers."""
    features, model = winners(searches).groupby(["features", "model"])["auc"].mean().idxmax()
    return features, model
