"""Folds that keep speakers apart, and balance every trait and gender at once."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from voxtraits.config.learning import Splitting
from voxtraits.corpus.official import official_parts
from voxtraits.corpus.parts import linked_speakers
from voxtraits.errors import InputError, Problems
from voxtraits.evaluation.dealing import deal
from voxtraits.evaluation.target import Target
from voxtraits.names import LINK_COLUMN

# In a table of folds, `inner` is the inner fold in which a speaker validates, or one of these.
TEST, TRAIN_ONLY = -1, -2
# The role of a clip that a given split tests, although its speaker trains.
SEEN = -3
PLACE = ["repeat", "fold"]
MIN_TEST_SPEAKERS = 3
# Each speaker costs a whole search, and the table of folds grows with their square.
MAX_LEFT_OUT = 1000
# A fold of one speaker adds nothing to a correlation within folds. So many may be lost.
MAX_SINGLE_SHARE = 0.2


@dataclass
class Fold:
    """One outer fold. Roles are by speaker, so no speaker can be on both sides.

    The `seen` clips neither train nor count as tested. They serve only the official figure.
    A fold that `tests_one` has a single test speaker, with any who are linked to them.
    """

    repeat: int
    number: int
    by_speaker: pd.Series
    seen: Collection[str] = ()
    tests_one: bool = False

    @property
    def place(self) -> dict[str, int]:
        return {"repeat": self.repeat, "fold": self.number}

    def roles(self, target: Target) -> np.ndarray:
        """Each clip's."""
        roles = self.by_speaker.loc[target.speakers].to_numpy(copy=True)
        if len(self.seen):
            roles[pd.Index(target.clips).isin(self.seen)] = SEEN
        return roles


@dataclass
class Folds:
    """`table` has a row for each repeat, outer fold and speaker, with the role in `inner`.

    `seen` has one for each fold and clip that a given split tests although its speaker trains.
    """

    table: pd.DataFrame
    seen: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=["fold", "clip"]))

    def __iter__(self) -> Iterator[Fold]:
        for (repeat, number), rows in self.table.groupby(PLACE):
            seen = self.seen["clip"][self.seen["fold"] == number] if len(self.seen) else ()
            tests_one = linked_speakers(rows[rows["inner"] == TEST]).nunique() == 1
            yield Fold(repeat, number, rows.set_index("speaker")["inner"], seen, tests_one)

    def few(self, most: int = 5) -> list[Fold]:
        """For side analyses: the first repeat, with the test sets merged if each is one speaker."""
        first = Folds(self.table[self.table["repeat"] == 0], self.seen)
        tested = first.table[first.table["inner"] == TEST]
        if not leaves_one_out(tested) or len(self.seen):
            return list(first)
        parts = tested.set_index("speaker")["fold"] % most
        return [
            Fold(0, part, (parts == part).map({True: TEST, False: TRAIN_ONLY}))
            for part in sorted(set(parts))
        ]


def trains(roles: np.ndarray) -> np.ndarray:
    return (roles != TEST) & (roles != SEEN)


def leaves_one_out(tested: pd.DataFrame) -> bool:
    """Whether many folds test one speaker. Not all need to, as linked speakers go together."""
    return bool((tested.groupby(PLACE)["speaker"].nunique() == 1).mean() > MAX_SINGLE_SHARE)


def make_folds(clips: pd.DataFrame, targets: Sequence[Target], settings: Splitting) -> Folds:
    """`clips` has each clip's id and speaker, and any gender, link and given split."""
    if settings.protocol == "given":
        return _given(clips, targets, settings)
    _check_classes(targets, settings.speakers_per_class)
    (counts, required), links, tables = _counts(clips, targets), _links(clips), []
    for repeat in range(settings.repeats):
        outer = _outer(counts, required, settings, repeat)
        for fold in range(1 if settings.protocol == "holdout" else outer.max() + 1):
            inner = pd.Series(TEST, counts.index)
            inner[outer != fold] = _inner(counts[outer != fold], required, settings, (repeat, fold))
            tables.append(_fold_table(repeat, fold, links.map(inner)))
    return Folds(_with_links(tables, links))


def final_fold(clips: pd.DataFrame, targets: Sequence[Target], settings: Splitting) -> Fold:
    """Inner folds over all speakers, to tune a model that is tested elsewhere or not at all."""
    counts, required = _counts(clips, targets)
    every_split = settings.model_copy(update={"inner_splits": None})
    inner = pd.Series(_inner(counts, required, every_split, ()), counts.index)
    return Fold(0, 0, _links(clips).map(inner))


def _fold_table(repeat: int, fold: int, roles: pd.Series) -> pd.DataFrame:
    place = {"repeat": repeat, "fold": fold}
    return pd.DataFrame(place | {"speaker": roles.index, "inner": roles.to_numpy()})


def _outer(counts: pd.DataFrame, required: int, settings: Splitting, repeat: int) -> np.ndarray:
    """The fold that tests each row of the `counts`."""
    if settings.protocol == "leave_one_out":
        if len(counts) > MAX_LEFT_OUT:
            raise InputError(
                f"leave_one_out takes up to {MAX_LEFT_OUT:,} speakers, and there are "
                f"{len(counts):,}. Use the protocol nested, which then does as well."
            )
        return np.arange(len(counts))
    shares = np.full(settings.folds, 1 / settings.folds)
    if settings.protocol == "holdout":
        shares = np.array([settings.test_share, 1 - settings.test_share])
    rng = np.random.default_rng([settings.seed, repeat])
    outer, complete = deal(counts.to_numpy(), required, shares, rng)
    if not complete:
        raise InputError(
            f"{len(counts)} speakers (any who share audio count as one) cannot be split so that "
            "every fold has all classes of every trait. Add speakers, study fewer traits at once, "
            "or lower evaluation.folds."
        )
    return outer


def _given(clips: pd.DataFrame, targets: Sequence[Target], settings: Splitting) -> Folds:
    """Only speakers who never train are tested, and only those who are wholly in dev validate."""
    speakers, tables, seen = clips.set_index("clip")["speaker"], [], []
    links = _links(clips)
    for fold, parts in enumerate(official_parts(clips)):
        training = parts.index[parts != "test"]
        own = [target.in_fold(fold)[pd.Index(target.clips).isin(training)] for target in targets]
        _check_classes(own, settings.speakers_per_class, "training speakers")
        counts, required = _counts(clips[clips["clip"].isin(training)], own)
        is_dev = ~counts.index.isin(links[speakers[parts == "train"]])
        if all(counts.loc[side].iloc[:, :required].any().all() for side in (is_dev, ~is_dev)):
            inner = np.where(is_dev, 0, TRAIN_ONLY)
        else:
            inner = _inner(counts, required, settings, (0, fold))
        roles = links.map(pd.Series(inner, counts.index)).fillna(TEST).astype(int)
        roles[(roles != TEST) & ~roles.index.isin(speakers[training])] = TRAIN_ONLY
        leaks = (parts == "test") & speakers.map(roles).ne(TEST)
        tables.append(_fold_table(0, fold, roles))
        seen.append(pd.DataFrame({"fold": fold, "clip": parts.index[leaks]}))
    folds = Folds(_with_links(tables, links), pd.concat(seen, ignore_index=True))
    tested = set(folds.table.loc[folds.table["inner"] == TEST, "speaker"])
    Problems(
        f"The given split tests {count} speakers with {target.name} who never train, and needs "
        f"{MIN_TEST_SPEAKERS}. Add their scores, split by speaker, or use the protocol nested."
        for target in targets
        if (count := len(tested.intersection(target.speakers))) < MIN_TEST_SPEAKERS
    ).raise_any()
    Problems(
        f"No test speaker of the given split has {target.name} '{name}', so there is no UAR. "
        "Add some, merge or remove the class, or use the protocol nested."
        for target in targets
        if not target.rests_on_score
        for name, members in target.strata[pd.Index(target.speakers).isin(tested)].items()
        if not members.any()
    ).raise_any()
    return folds


def _counts(clips: pd.DataFrame, targets: Sequence[Target]) -> tuple[pd.DataFrame, int]:
    """Each speaker's clips by stratum, then by gender, then in all; and how many strata.

    Linked speakers have one row, under the first of them.
    """
    strata = np.hstack([t.strata.reindex(clips["clip"], fill_value=False) for t in targets])
    genders = [
        clips[name] == value
        for name in sorted({"gender", "sex"} & set(clips))
        for value in sorted(clips[name].dropna().unique())
    ]
    members = np.column_stack([strata, *genders, np.ones(len(clips))]).astype(float)
    return pd.DataFrame(members).groupby(linked_speakers(clips).to_numpy()).sum(), strata.shape[1]


def _links(clips: pd.DataFrame) -> pd.Series:
    """By speaker: the first of those who share audio with them, or else themselves."""
    return linked_speakers(clips).groupby(clips["speaker"]).first()


def _with_links(tables: list[pd.DataFrame], links: pd.Series) -> pd.DataFrame:
    table = pd.concat(tables, ignore_index=True)
    return table if links.is_unique else table.assign(**{LINK_COLUMN: table["speaker"].map(links)})


def _check_classes(targets: Sequence[Target], needed: int, who: str = "speakers") -> None:
    problems = Problems()
    for target in targets:
        speakers = target.strata.groupby(target.groups).any().sum()
        if speakers.min() < needed:
            found = " and ".join(f"{count} {name}" for name, count in speakers.items())
            problems.append(
                f"{target.name} has {found} {who}, and the folds need {needed} of each. "
                "Add speakers, lower evaluation.folds, or change the label rule."
            )
    problems.raise_any()


def _inner(
    counts: pd.DataFrame, required: int, settings: Splitting, key: tuple[int, ...]
) -> np.ndarray:
    rarest = int((counts.to_numpy()[:, :required] > 0).sum(axis=0).min())
    folds = max(min(settings.inner_folds, rarest), 2)
    rng = np.random.default_rng([settings.seed, 1, *key, 1])
    inner, _ = deal(counts.to_numpy(), required, np.full(folds, 1 / folds), rng)
    return np.where(inner < (settings.inner_splits or folds), inner, TRAIN_ONLY)
