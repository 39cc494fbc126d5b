"""Results across datasets. `kinds` has, for each, its name, its labelling and its style."""

from collections.abc import Sequence

import pandas as pd

from voxtraits.names import SELECTED, STACK

Kinds = Sequence[dict[str, str]]


def best_table(kinds: Kinds, scores: Sequence[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(
        table[
            (table["model"] == SELECTED) & (table["headline"] | (table["metric"] == "uar"))
        ].assign(**kind)
        for kind, table in zip(kinds, scores, strict=True)
    )


def wins_table(kinds: Kinds, inner_scores: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """A trait is won by the feature set with the best inner score, never the best test score."""
    tables = []
    for kind, inner in zip(kinds, inner_scores, strict=True):
        table = inner[inner["model"] != STACK].assign(wins=0, **kind)
        table.loc[table.groupby("trait")["merit"].idxmax(), "wins"] = 1
        tables.append(table)
    groups = pd.concat(tables).groupby(["labelling", "style", "features"], sort=False)
    return groups["wins"].sum().reset_index()
