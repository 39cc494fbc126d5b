"""Folds that keep speakers apart, and balance every trait and gender at once."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from voxtraits.config.learning import Splitting
from voxtraits.errors import InputError, Problems

# In a table of folds, `inner` is the inner fold in which a speaker validates, or one of these.
TEST, TRAIN_ONLY = -1, -2
MAX_SWAPS = 400
ATTEMPTS = 20


def make_folds(clips: pd.DataFrame, traits: Sequence[str], settings: Splitting) -> pd.DataFrame:
    """A row for each repeat, outer fold and speaker, with that speaker's role in `inner`."""
    counts = _counts(clips, traits)
    nested = settings.protocol == "nested"
    share = settings.test_share
    shares = np.full(settings.folds, 1 / settings.folds) if nested else np.array([share, 1 - share])
    _check_classes(counts, traits, settings.speakers_per_class)
    tables = []
    for repeat in range(settings.repeats):
        rng = np.random.default_rng([settings.seed, repeat])
        outer, complete = _assign(counts.to_numpy(), 2 * len(traits), shares, rng)
        if not complete:
            raise InputError(
                f"{len(counts)} speakers cannot be split so that every fold has both classes of "
                "every trait. Add speakers, study fewer traits at once, or lower evaluation.folds."
            )
        for fold in range(settings.folds if nested else 1):
            inner = np.full(len(counts), TEST)
            inner[outer != fold] = _inner(counts[outer != fold], traits, settings, (repeat, fold))
            roles = {"repeat": repeat, "fold": fold, "speaker": counts.index, "inner": inner}
            tables.append(pd.DataFrame(roles))
    return pd.concat(tables, ignore_index=True)


def final_folds(clips: pd.DataFrame, traits: Sequence[str], settings: Splitting) -> pd.Series:
    """Inner folds over all speakers, to tune a model that is tested elsewhere or not at all."""
    counts = _counts(clips, traits)
    return pd.Series(_inner(counts, traits, settings, ()), counts.index)


def each_fold(folds: pd.DataFrame) -> Iterator[tuple[dict[str, int], pd.Series]]:
    """Each outer fold's repeat and number, and the speakers' roles in it."""
    for (repeat, fold), roles in folds.groupby(["repeat", "fold"]):
        yield {"repeat": repeat, "fold": fold}, roles.set_index("speaker")["inner"]


def _counts(clips: pd.DataFrame, traits: Sequence[str]) -> pd.DataFrame:
    """Each speaker's clips by trait and class, then by gender, then in all."""
    columns = [clips[trait] == label for trait in traits for label in (0, 1)]
    for name in sorted({"gender", "sex"} & set(clips)):
        columns += [clips[name] == value for value in sorted(clips[name].dropna().unique())]
    members = np.column_stack([*columns, np.ones(len(clips))]).astype(float)
    return pd.DataFrame(members).groupby(clips["speaker"].to_numpy()).sum()


def _check_classes(counts: pd.DataFrame, traits: Sequence[str], needed: int) -> None:
    speakers = (counts.to_numpy()[:, : 2 * len(traits)] > 0).sum(axis=0).reshape(-1, 2)
    Problems(
        f"{trait} has {low} low and {high} high speakers, and the folds need {needed} of each. "
        "Add speakers, lower evaluation.folds, or change the label rule."
        for trait, (low, high) in zip(traits, speakers, strict=True)
        if min(low, high) < needed
    ).raise_any()


def _inner(
    counts: pd.DataFrame, traits: Sequence[str], settings: Splitting, key: tuple[int, ...]
) -> np.ndarray:
    required = 2 * len(traits)
    rarest = int((counts.to_numpy()[:, :required] > 0).sum(axis=0).min())
    folds = max(min(settings.inner_folds, rarest), 2)
    rng = np.random.default_rng([settings.seed, 1, *key, 1])
    inner, _ = _assign(counts.to_numpy(), required, np.full(folds, 1 / folds), rng)
    return np.where(inner < (settings.inner_splits or folds), inner, TRAIN_ONLY)


def _assign(
    counts: np.ndarray, required: int, shares: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, bool]:
    """Deal speakers out at random, then swap pairs while that evens out the folds.

    Balance is the squared distance of each fold's share of each column, in clips and in
    speakers, from the wanted share. Before that comes having the `required` columns everywhere.
    """
    present = (counts[:, :required] > 0).astype(float)
    values = np.hstack([counts, present])
    values /= values.sum(axis=0).clip(1)
    norms = np.square(values).sum(axis=1)
    ends = np.rint(shares.cumsum() * len(counts))
    ends[0] = max(ends[0], 2)
    for _ in range(ATTEMPTS):
        fold = rng.permutation(np.searchsorted(ends, np.arange(len(counts)), side="right"))
        members = np.arange(len(shares))[:, None] == fold
        excess, have = members @ values - shares[:, None], members @ present
        order = np.concatenate([rng.permutation(len(counts)) for _ in range(2)])
        for i in order[:MAX_SWAPS]:
            a, moved = fold[i], values - values[i]
            cost = np.einsum("ij,ij->i", moved, excess[a] - excess[fold])
            cost += norms + norms[i] - 2 * values @ values[i]
            if have.min() <= 1:
                shift = present - present[i]
                empty = (have[a] + shift == 0).sum(axis=1) + (have[fold] - shift == 0).sum(axis=1)
                cost += 1e3 * (empty - (have[a] == 0).sum() - (have[fold] == 0).sum(axis=1))
            cost[fold == a] = 0
            j = int(cost.argmin())
            if cost[j] < -1e-12:
                b = fold[j]
                fold[i], fold[j] = b, a
                excess[[a, b]] += [moved[j], -moved[j]]
                have[[a, b]] += [present[j] - present[i], present[i] - present[j]]
        if have.all():
            break
    return fold, bool(have.all())
