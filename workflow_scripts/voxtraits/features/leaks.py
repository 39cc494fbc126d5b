"""What in a user's feature table would give the answer away."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import compress

import numpy as np
import pandas as pd

from voxtraits.errors import Problems
from voxtraits.names import slug

# Whole numbers in a smaller range are counts, which repeat and depend on each other.
MIN_WHOLE_RANGE = 1000
SAMPLE_ROWS, MAX_COMPARED, STEPS = 2000, 12, 1000
# The chance, in a whole table, of a coincidence that is taken for a leak.
CHANCE = 1e-3
# A row that this many speakers share describes what all were asked to say.
SCRIPT_SPEAKERS = 4
# No voice gives a trait this well. With the trait's name in its own, a feature needs less.
MAX_R, MAX_NAMED_R = 0.998, 0.9
MIN_RANKED, MIN_SPEAKERS = 20, 8
COLUMNS_AT_ONCE = 256
MISSING_CODES = (-999, -99, -9, 99, 999)


def unfit_rows(
    table: str, values: pd.DataFrame, speakers: Mapping[str, str], *, keep_equal: bool
) -> dict[str, str]:
    """Why recordings must go, given values by recording and the speakers of all recordings."""
    lacking = speakers.keys() - set(values.index)
    reasons = dict.fromkeys(lacking, f"has no row in the feature table {table}")
    names, owners = list(values.index), [speakers[name] for name in values.index]
    for own, twin in ({} if keep_equal else equal_rows(values.to_numpy(), owners)).items():
        reasons[names[own]] = (
            f"has the same row in {table} as {names[twin]} of speaker {owners[twin]} "
            "('equal_rows: keep' allows it)"
        )
    return reasons


def equal_rows(
    x: np.ndarray, speakers: Sequence[str], sides: Sequence[str] | None = None
) -> dict[int, int]:
    """For each row that another speaker, or the other side, has beyond chance: one of theirs."""
    groups, owners, whole, x = defaultdict(list), sides or speakers, x, _finest_columns(x)
    for position, row in enumerate(np.nan_to_num(x + 0.0, nan=np.inf)):
        groups[row.tobytes()].append(position)
    alike = [rows for rows in groups.values() if len({speakers[row] for row in rows}) > 1]
    chances = _log_chances(x, [rows[0] for rows in groups.values()], [rows[0] for rows in alike])
    alike = list(compress(alike, chances + np.log(len(x) ** 2 / 2 + 1) < np.log(CHANCE)))
    shared = [rows for rows in alike if _are_equal(whole[rows])]
    if 2 * len(shared) <= len(alike):
        # Near misses show that the columns depend on each other, and are equal by chance.
        return {}
    sizes = [len({speakers[row] for row in rows}) for rows in shared]
    # Where sentences are dealt out to speakers, some rows are shared by two and some by more.
    if len(set(sizes)) > 1 and sum(size > 2 for size in sizes) >= 3:
        return {}
    twins: dict[int, int] = {}
    for rows, size in zip(shared, sizes, strict=True):
        strangers = [row for row in rows if owners[row] != owners[rows[0]]]
        if strangers and size < SCRIPT_SPEAKERS:
            twins |= dict.fromkeys(rows, strangers[0]) | dict.fromkeys(strangers, rows[0])
    return twins


def _are_equal(rows: np.ndarray) -> bool:
    return bool(np.isclose(rows, rows[0], rtol=1e-5, atol=1e-6, equal_nan=True).all())


def _finest_columns(x: np.ndarray) -> np.ndarray:
    """Those with the most different values, in steps that rounding for export seldom crosses."""
    steps, fineness = {}, {}
    for number, column in enumerate(x[:: len(x) // SAMPLE_ROWS + 1].T):
        levels = np.unique(column[np.isfinite(column)])
        if len(levels) > 1 and (np.ptp(levels) >= MIN_WHOLE_RANGE or (levels % 1 != 0).any()):
            steps[number] = np.ptp(np.quantile(levels, [0.1, 0.9])) / STEPS
            fineness[number] = len(levels)
    finest = sorted(steps, key=lambda number: -fineness[number])[:MAX_COMPARED]
    return np.round(x[:, finest] / np.array([steps[number] for number in finest], float))


def _log_chances(x: np.ndarray, distinct: list[int], rows: list[int]) -> np.ndarray:
    """That another row has these rows' values: by how common each is, and its column's grain."""
    total = np.zeros(len(rows))
    for column in x.T:
        levels, counts = np.unique(column[distinct], return_counts=True)
        levels, counts = levels[np.isfinite(levels)], counts[np.isfinite(levels)]
        if len(levels) < 2:
            continue
        own = column[rows]
        others = counts[np.searchsorted(levels, own).clip(max=len(levels) - 1)] - 1
        chance = np.maximum(others / len(distinct), np.diff(levels).min() / np.ptp(levels))
        total += np.where(np.isfinite(own) & (own != 0), np.log(chance), 0)
    return total


def check_no_trait(
    table: str,
    values: pd.DataFrame,
    clips: pd.DataFrame,
    scores: pd.DataFrame,
    items: Collection[str],
) -> None:
    """Refuse features by clip that are a trait's score, its class or a questionnaire's item.

    `clips` and `scores` are those of `Labelled`.
    """
    problems, values = Problems(), values.reindex(clips["clip"])
    if found := [name for name in values if slug(name) in items]:
        problems.append(
            f"The feature table {table} has the questionnaire's items, such as '{found[0]}'. "
            "Remove them, or rename them if they are something else."
        )
    for first in range(0, values.shape[1], COLUMNS_AT_ONCE):
        some = values.iloc[:, first : first + COLUMNS_AT_ONCE].reset_index(drop=True)
        some = _without_codes(some)
        for trait in scores.columns.drop("clip"):
            label = clips.reindex(columns=[trait])[trait].astype(float)
            problems += [
                f"In the feature table {table}, the column '{name}' is {trait} itself, or made "
                "from it. Remove it."
                for name in _giveaways(some, trait, scores[trait], label, clips["speaker"])
            ]
    problems.raise_any()


def _without_codes(values: pd.DataFrame) -> pd.DataFrame:
    """A missing code in a copy of the score would hide its correlation."""
    values = values.mask(np.isin(values, MISSING_CODES))
    rest = values.mask(values == -1)
    return values.mask((values == -1) & (rest.min() > 0) & (rest.max() > rest.min()))


def _giveaways(
    values: pd.DataFrame, trait: str, score: pd.Series, label: pd.Series, speakers: pd.Series
) -> list[str]:
    truth = score if score.notna().any() else label
    found, strength = [], _correlations(values.to_numpy(), truth.to_numpy())
    # A score's halves correlate with it by about 0.8.
    for name, r in zip(values.columns[strength > 0.5], strength[strength > 0.5], strict=True):
        known = values[name].notna() & truth.notna()
        own, count = values[name][known], speakers[known].nunique()
        is_score = own.nunique() > 2 or count >= 2 * MIN_SPEAKERS
        ranks = truth[known].rank()
        is_ranks = own.nunique() >= MIN_RANKED and any(ranks.equals(s.rank()) for s in (own, -own))
        is_class = (
            count >= MIN_RANKED and own.nunique() == label.nunique() and _is_alias(own, label)
        )
        is_cut = _is_cut(own, truth[known], speakers[known])
        limit = MAX_NAMED_R if trait in slug(name) and len(trait) > 3 else MAX_R
        if count >= MIN_SPEAKERS and ((r > limit and is_score) or is_ranks or is_class or is_cut):
            found.append(name)
    return found


def _correlations(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Of each column, in size, over the rows that have both."""
    known = np.isfinite(x) & np.isfinite(y)[:, None]
    count = known.sum(axis=0).clip(1)
    a, b = (np.where(known, own, 0) for own in (x, y[:, None].astype(x.dtype)))
    a, b = ((own - own.sum(axis=0, dtype=float) / count) * known for own in (a, b))
    norms = np.sqrt(np.einsum("ij,ij->j", a, a) * np.einsum("ij,ij->j", b, b))
    return np.abs(np.einsum("ij,ij->j", a, b)) / np.where(norms > 0, norms, np.inf)


def _is_alias(feature: pd.Series, label: pd.Series) -> bool:
    return bool(label[feature.index].groupby(feature).nunique().max() == 1)


def _is_cut(feature: pd.Series, score: pd.Series, speakers: pd.Series) -> bool:
    """Whether its values number bands of the score, such as the halves, with no exception."""
    sizes = speakers.groupby(feature).nunique()
    if sizes.sum() - sizes.max() < MIN_RANKED / 2:
        return False
    low, high = score.groupby(feature).agg(["min", "max"]).to_numpy().T
    return bool((low[1:] > high[:-1]).all() or (high[1:] < low[:-1]).all())
