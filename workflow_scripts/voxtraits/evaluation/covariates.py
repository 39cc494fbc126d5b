"""Covariates as codes or as curves, and what is left of a column once they are removed."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import product

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.interpolate import BSpline
from scipy.linalg import pinvh
from scipy.stats import zscore

from voxtraits.config.dataset import Dataset
from voxtraits.corpus.labels import split_at
from voxtraits.errors import InputError
from voxtraits.names import AMOUNTS, slug

MAX_LEVELS = 2000
MAX_GROUPS = 8
# Whole numbers are taken for codes up to this many different ones a speaker. Codes that are really
# amounts cost some power, but amounts that are really codes leave the confound in.
CODES_A_SPEAKER = 2 / 3
# Any numbers are codes if there are this few, or up to MAX_REPEATED that speakers share by threes.
MAX_FEW, MAX_REPEATED = 5, 20
SPEAKERS_A_KNOT, MIN_KNOTS, MAX_KNOTS = 20, 3, 10
# Categories are also crossed with each other, where the cells have this many speakers on average.
SPEAKERS_A_CELL = 4


@dataclass
class Covariates:
    """`table` is by clip. Its `codes` are categories, and its other columns enter as curves."""

    table: pd.DataFrame
    codes: list[str] = field(default_factory=list)

    @classmethod
    def of_dataset(cls, clips: pd.DataFrame, dataset: Dataset) -> "Covariates":
        names = [name for name in dataset.covariate_names if slug(name) not in dataset.trait_names]
        return cls.of(clips, names, dataset.categorical, dataset.continuous)

    @classmethod
    def of(
        cls,
        clips: pd.DataFrame,
        names: Iterable[str],
        categorical: Iterable[str] = (),
        continuous: Iterable[str] = (),
    ) -> "Covariates":
        """Those of the named ones that differ among the clips, if only in being known."""
        columns = [name for name in dict.fromkeys(map(slug, names)) if name in clips]
        table = clips.set_index("clip")[columns]
        table = table.loc[:, table.nunique(dropna=False) > 1]
        declared = dict.fromkeys(map(slug, categorical), True)
        declared |= dict.fromkeys(map(slug, continuous), False)
        codes, speakers = [], clips["speaker"].nunique()
        for name, values in table.items():
            is_text = not pd.api.types.is_numeric_dtype(values)
            if is_text and declared.get(name) is False:
                raise InputError(
                    f"{name} is under 'continuous', but not all its cells are numbers."
                )
            if is_text or declared.get(name, _looks_like_codes(name, values.dropna(), speakers)):
                codes.append(name)
        if sum(table[name].nunique() for name in codes) > MAX_LEVELS:
            raise InputError(
                f"The covariates {', '.join(codes)} have over {MAX_LEVELS:,} categories. Merge "
                "some, or name one that is an amount under 'continuous'."
            )
        return cls(table, codes)

    @property
    def names(self) -> list[str]:
        return list(self.table)

    def describe(self, name: str) -> str:
        values = self.table[name]
        if values.nunique() == 1:
            text = "one value"
        elif name in self.codes:
            text = f"{values.nunique()} categories"
        else:
            text = f"a curve from {values.min():g} to {values.max():g}"
        missing = f", missing for {values.isna().sum()} clips" if values.isna().any() else ""
        return f"{name}: {text}{missing}"

    def are_known(self, clips: Collection[str]) -> np.ndarray:
        """Where a covariate is missing, the voice could stand in for it unseen."""
        return self.table.loc[clips].notna().all(axis=1).to_numpy()

    def design(self, clips: Collection[str], speakers: int) -> sparse.csr_array:
        """A constant, a column for each category, and cubic splines. All must be known."""
        table, room = self.table.loc[clips], min(speakers / SPEAKERS_A_CELL, MAX_LEVELS)
        codes = [name for name in table if name in self.codes or table[name].nunique() == 1]
        blocks = [_dummies(np.zeros(len(table)))]
        for name, values in table.items():
            blocks.append(_dummies(values) if name in codes else _spline(values, speakers))
        if len(codes) > 1 and (cells := _cells(table, codes)).shape[1] <= room:
            blocks.append(cells)
        return sparse.hstack(
            [*blocks, *_crossed_curves(table, codes, speakers, room)], format="csr"
        )

    def groups(self, name: str) -> pd.Series:
        """By clip: its category, if that is among the largest, or its side of the median."""
        values = self.table[name]
        is_amount = slug(name) in AMOUNTS and pd.api.types.is_numeric_dtype(values)
        if name not in self.codes or is_amount:
            is_high, _ = split_at(values, values.dropna(), 1 / 2)
            edge = values[~is_high].max()
            halves = is_high.map({False: f"up to {edge:g}", True: f"over {edge:g}"})
            return halves.where(values.notna())
        largest = values.where(values.isin(values.value_counts().index[:MAX_GROUPS]))
        return largest.map(_as_text, na_action="ignore")


class Adjustment:
    """Least squares on a design whose rows are multiplied by `scale`."""

    def __init__(self, design: sparse.csr_array, scale: np.ndarray) -> None:
        self._design = sparse.diags_array(scale) @ design
        gram = (self._design.T @ self._design).toarray()
        self._inverse, self.rank = pinvh(gram, rtol=1e-10, return_rank=True)

    def remove(self, scaled: np.ndarray) -> np.ndarray:
        """The residuals of columns whose rows are scaled alike. Mere rounding is left as 0."""
        left = scaled - self._design @ (self._inverse @ (self._design.T @ scaled))
        return np.asarray(left * (np.abs(left).max(axis=0) > 1e-7 * np.abs(scaled).max(axis=0)))


def _crossed_curves(
    table: pd.DataFrame, codes: list[str], speakers: int, room: float
) -> Iterator[sparse.csr_array]:
    """Age changes men's and women's voices differently. So each group gets its own curve, or else
    its own line, in up to `room` columns. Numbers that were taken for codes may be amounts too."""
    numbers = table.select_dtypes("number")
    for name in numbers.columns[numbers.nunique() > MAX_FEW]:
        others = [code for code in codes if code != name]
        line = sparse.csr_array(zscore(numbers[[name]].to_numpy(float)))
        groupings = [others, *([code] for code in others)] if others else []
        for grouping, shape in product(groupings, (_spline(numbers[name], speakers), line)):
            groups = _cells(table, grouping)
            if groups.shape[1] * shape.shape[1] <= room:
                room -= groups.shape[1] * shape.shape[1]
                yield from (shape * own[:, None] for own in groups.T.toarray())
                break


def _as_text(value: object) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)


def _cells(table: pd.DataFrame, codes: list[str]) -> sparse.csr_array:
    return _dummies(table.groupby(codes).ngroup())


def _looks_like_codes(name: str, values: pd.Series, speakers: int) -> bool:
    levels = values.nunique()
    if levels <= max(MAX_FEW, min(MAX_REPEATED, speakers / 3)):
        return True
    is_amount = AMOUNTS.intersection(name.split("_")) or (values % 1 != 0).any()
    return not is_amount and levels <= min(CODES_A_SPEAKER * speakers, MAX_LEVELS / 2)


def _dummies(values: pd.Series | np.ndarray) -> sparse.csr_array:
    codes = pd.factorize(values)[0]
    return sparse.csr_array((np.ones(len(codes)), (np.arange(len(codes)), codes)))


def _spline(column: pd.Series, speakers: int) -> sparse.csr_array:
    values = column.to_numpy(float)
    count = int(np.clip(speakers // SPEAKERS_A_KNOT, MIN_KNOTS, MAX_KNOTS))
    knots = np.unique(np.quantile(values, np.linspace(0, 1, count)))
    return BSpline.design_matrix(values, np.pad(knots, 3, mode="edge"), 3)
