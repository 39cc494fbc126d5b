"""A table of scores or covariates, with missing codes emptied and answers as numbers."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import numpy as np

from voxtraits.config.dataset import Dataset
from voxtraits.corpus.answers import apply_answers, is_answer, own_numbers, read_answers
from voxtraits.corpus.items import Item, find_items
from voxtraits.corpus.key_checks import check_answers, check_columns
from voxtraits.corpus.matching import Matched
from voxtraits.corpus.missing import (
    blank_built_in,
    blank_conventional,
    blank_declared,
    refuse_far_codes,
)
from voxtraits.corpus.questionnaires import keyed_answers
from voxtraits.corpus.tables import MISSING, Table, is_number
from voxtraits.errors import InputError
from voxtraits.names import slug


@dataclass(eq=False)
class Sheet(Matched):
    """`key` has the questionnaire's items by trait, and `answers` each row's answers to those.

    `forms` are the answers again, with a form that stands beside each recording of a speaker once.
    """

    key: dict[str, list[Item]] = field(default_factory=dict)
    answers: dict[str, np.ndarray] = field(default_factory=dict)
    forms: dict[str, np.ndarray] = field(default_factory=dict)

    @property
    def items(self) -> list[str]:
        return list(dict.fromkeys(item.column for own in self.key.values() for item in own))


def with_items(sources: Sequence[Matched], dataset: Dataset) -> list[Sheet]:
    """Of several tables, those that have the questionnaire's items get its key."""
    sheets, errors = [Sheet(source.table, source.rows) for source in sources], {}
    for sheet in sorted(sheets, key=lambda sheet: -len(sheet.table.columns)):
        try:
            if dataset.questionnaire:
                sheet.key = find_items(sheet.table, dataset.questionnaire, dataset.trait_names)
        except InputError as error:
            errors[sheet] = error
    items = {name for sheet in sheets for name in sheet.items}
    for sheet, failure in errors.items():
        if 2 * len(items & sheet.table.columns.keys()) >= len(items):
            raise failure
    return sheets


def clean(
    sheet: Sheet,
    dataset: Dataset,
    traits: Collection[str],
    covariates: Collection[str],
    notes: list[str],
) -> None:
    """`traits` and `covariates` are the columns that will be read from it, besides any items."""
    table, form, items = sheet.table, dataset.questionnaire, sheet.items
    names = {name: {name, slug(table.title(name))} for name in [*items, *traits, *covariates]}
    for trait, own in sheet.key.items():
        for item in own:
            names[item.column].add(trait)
    table = blank_declared(table, names, dataset.missing, notes)
    has_words = dataset.labels not in ("binary", "classes")
    table = apply_answers(
        table, [*items, *(traits if has_words or dataset.answers else ())], dataset.answers
    )
    if form and items:
        check_columns(table, form, sheet.key)
        titles = [table.title(name) for name in table.columns if name in items]
        notes.append(f"{table.path.name}: {len(items)} items, '{titles[0]}' to '{titles[-1]}'")
        table = blank_conventional(table, dict.fromkeys(items, form.scale), notes)
        table = read_answers(table, items, form.scale, notes)
    if scale := _widest_scale(dataset):
        table = blank_conventional(table, dict.fromkeys(traits, scale), notes)
    if has_words:
        scored = [trait for trait in traits if trait not in map(slug, dataset.high)]
        # The user's own `answers` overrule a file's labels.
        labelled = [t for t in scored if _is_worded(table, t) or not dataset.answers]
        table = own_numbers(table, labelled, scale, notes)
        table = read_answers(table, [t for t in scored if _is_worded(table, t)], scale, notes)
    table = blank_built_in(table, covariates, notes)
    declared = {slug(name) for name in (*dataset.categorical, *dataset.continuous)}
    refuse_far_codes(table, () if scale else traits, [c for c in covariates if c not in declared])
    sheet.table = table
    if form and items:
        sheet.answers = keyed_answers(table, sheet.key, form.scale)
        sheet.forms = _forms(sheet)
        check_answers(table, form, sheet.key, sheet.forms)


def _forms(sheet: Sheet) -> dict[str, np.ndarray]:
    table, first = sheet.table, dict[tuple[str, str, bytes], int]()
    owners = zip(table.optional("speaker"), table.optional("rater"), sheet.rows, strict=True)
    whole = np.hstack(list(sheet.answers.values()))
    for row, (speaker, rater, ids) in enumerate(owners):
        first.setdefault((speaker or ids[0], rater, whole[row].tobytes()), row)
    return {trait: own[list(first.values())] for trait, own in sheet.answers.items()}


def _widest_scale(dataset: Dataset) -> tuple[float, float] | None:
    if not dataset.scales:
        return dataset.scale
    lows, highs = zip(*dataset.scales.ranges.values(), strict=True)
    return min(lows), max(highs)


def _is_worded(table: Table, name: str) -> bool:
    """A trait that is one item, such as a listener's rating."""
    cells = {cell for cell in table.text(name) if cell.lower() not in MISSING}
    return not table.is_numeric(name) and all(is_answer(c) or is_number(c) for c in cells)
