"""Covariates in which an empty cell means no."""

import re

from voxtraits.config.dataset import Dataset
from voxtraits.corpus.tables import Table
from voxtraits.names import AMOUNTS, DEFAULT_COVARIATES, slug

TICKS = {"x", "y", "yes", "true", "checked", "selected", "ja", "wahr", "oui", "vrai", "✓", "✔"}
_ONE = re.compile(r"1([.,]0+)?")
# R and NumPy write these for an empty cell.
EMPTY = {"", "na", "nan"}
UNTICKED = "(empty)"


def with_unticked(table: Table, dataset: Dataset) -> Table:
    """Make a category of the empty cells in each checkbox."""
    others = {*DEFAULT_COVARIATES, *map(slug, dataset.continuous)}
    for name in map(slug, dataset.named_covariates):
        if name not in others and _is_checkbox(name, cells := table.optional(name)):
            filled = [UNTICKED if cell.lower() in EMPTY else cell for cell in cells]
            table = table.with_columns({name: filled})
    return table


def _is_checkbox(name: str, cells: list[str]) -> bool:
    """A tick, an empty cell, and nothing else.

    Beside any other value, such as a site's name, the empty cells could hide several.
    """
    values = {cell.lower() for cell in cells}
    if len(values & EMPTY) != 1 or len(values - EMPTY) != 1:
        return False
    (value,) = values - EMPTY
    return value in TICKS or (bool(_ONE.fullmatch(value)) and AMOUNTS.isdisjoint(name.split("_")))
