"""Which columns of a table are traits, or a questionnaire's items."""

import math
import re
from collections.abc import Collection
from statistics import covariance, fmean

from voxtraits.config.dataset import Dataset
from voxtraits.config.keys import KEYS
from voxtraits.config.questionnaire import Questionnaire
from voxtraits.corpus.answers import is_answer
from voxtraits.corpus.items import Group, groups_by_trait, item_groups, renumbered
from voxtraits.corpus.matching import Matched
from voxtraits.corpus.questionnaires import cronbach_alpha
from voxtraits.corpus.sheets import clean, with_items
from voxtraits.corpus.tables import MISSING, Table, is_number
from voxtraits.errors import InputError
from voxtraits.names import DEFAULT_COVARIATES, SPLIT_COLUMNS

NOT_TRAITS = (
    *("clip", "file", "speaker", "rater", "session", "start", "end", "duration", "age", "id"),
    *DEFAULT_COVARIATES,
    *SPLIT_COLUMNS,
    # Survey tools' own.
    *("progress", "finished", "duration_in_seconds", "locationlatitude", "locationlongitude"),
    *("lastpage", "maxpage", "seed", "case", "time_taken", "total_approvals"),
)
MIN_ITEMS = 10
# From this length on, reliable scales show that a key is the right one. Two items show nothing.
MIN_ITEMS_SHOWN, MIN_ALPHA = 20, 0.6
MIN_ANSWER_SHARE, MIN_NUMBER_SHARE = 0.6, 0.8
STABILITY = "emotional_stability"
ROOTS = {
    "extraversion": "extr[ao]ver",
    "agreeableness": "agreeab",
    "conscientiousness": "conscien|^csn$",
    "neuroticism": "neurot|negative_?emot|instab",
    "openness": "openn|open_?mind|^opn$",
    STABILITY: "emot.*(?<!in)stab",
}
# A longer header is a question, and fewer traits than this could be other words' first letters.
MAX_WORDS, MIN_ABBREVIATED = 4, 2


def big_five_columns(table: Table) -> dict[str, list[str]]:
    """By trait, the columns of numbers whose names hold the trait's, or its first letters."""
    items = {name for group in answer_groups(table).values() for name in group.values()}
    short = (name for name in table.columns if name.count("_") < MAX_WORDS and name not in items)
    numeric = [name for name in short if _is_scores(table, name)]
    spelled = {t: [name for name in numeric if re.search(ROOTS[t], name)] for t in ROOTS}
    begun = {t: [name for name in numeric if len(name) > 2 and t.startswith(name)] for t in ROOTS}
    found = {t: [t] if t in numeric else spelled[t] or begun[t] for t in ROOTS}
    found = {trait: names for trait, names in found.items() if names}
    is_shown = any(spelled.values()) or (len(found) >= MIN_ABBREVIATED and not items)
    return found if is_shown else {}


def is_stability(table: Table, named: dict[str, list[str]]) -> bool:
    """A column such as `Emot` could be emotionality. Stability goes with the other traits."""
    column = named[STABILITY][0]
    if "stab" in column or not all(table.is_numeric(own[0]) for own in named.values()):
        return "stab" in column
    others = [table.numbers(own[0]) for trait, own in named.items() if trait != STABILITY]
    rows = [
        row for row in zip(table.numbers(column), *others, strict=True) if not math.isnan(sum(row))
    ]
    return (
        len(rows) > 1 and covariance([row[0] for row in rows], [sum(row[1:]) for row in rows]) > 0
    )


def other_scores(table: Table, keys: Collection[str]) -> list[str]:
    names = (name for name in table.columns if name not in (*NOT_TRAITS, *keys))
    return [name for name in names if _is_scores(table, name)]


def answer_groups(table: Table) -> dict[str, Group]:
    """Runs of numbered columns whose cells are answers."""
    found = {
        stem: {n: name for n, name in group.items() if _holds_answers(table, name)}
        for stem, group in item_groups(table, (1, 5)).items()
    }
    return {stem: group for stem, group in found.items() if len(group) >= MIN_ITEMS}


def unnumbered_items(table: Table) -> list[str]:
    names = [name for name in table.columns if name not in NOT_TRAITS]
    found = [name for name in names if _holds_answers(table, name)]
    return found if len(found) >= MIN_ITEMS else []


def questionnaires(table: Table) -> dict[tuple[str, str], bool]:
    """Each built-in key with the prefix of columns that it fits, and whether the data shows it."""
    if groups_by_trait(table, renumbered(KEYS["ipip50"].by_trait)):
        return {("ipip50", ""): _reliability(table, "ipip50", "") >= MIN_ALPHA}
    found = {}
    for stem, group in answer_groups(table).items():
        fitting = [name for name, key in KEYS.items() if len(key) == len(group)]
        for name in [name for name in fitting if KEYS[name].word in stem] or fitting:
            alpha = _reliability(table, name, stem)
            is_reliable = len(group) >= MIN_ITEMS_SHOWN and alpha >= MIN_ALPHA
            found[name, stem] = is_reliable or (KEYS[name].word in stem and alpha > -1)
    return found


def _reliability(table: Table, name: str, prefix: str) -> float:
    """The scales' mean alpha, or -1 where the key would be refused."""
    dataset = Dataset(questionnaire=Questionnaire(name=name, prefix=prefix or None))
    try:
        (sheet,) = with_items([Matched(table, [[str(line)] for line in table.lines])], dataset)
        clean(sheet, dataset, [], [], [])
    except InputError:
        return -1
    return max(fmean(cronbach_alpha(own) or 0 for own in sheet.forms.values()), 0)


def _is_scores(table: Table, name: str) -> bool:
    """A few words among the numbers are for `check` to report."""
    given = _given(table, name)
    return bool(given) and sum(map(is_number, given)) >= MIN_NUMBER_SHARE * len(given)


def _holds_answers(table: Table, name: str) -> bool:
    """Known answers, or a few words that repeat."""
    given = _given(table, name)
    is_worded = 2 < len(set(given)) <= min(7, len(given) / 2) and not any(map(is_number, given))
    return is_worded or (
        bool(given) and sum(map(is_answer, given)) >= MIN_ANSWER_SHARE * len(given)
    )


def _given(table: Table, name: str) -> list[str]:
    return [cell for cell in table.columns[name] if cell.lower() not in MISSING]
