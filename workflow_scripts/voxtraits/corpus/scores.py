"""Attach scores and covariates to recordings."""

import math
from collections import defaultdict
from difflib import get_close_matches
from typing import TYPE_CHECKING

import numpy as np

from voxtraits.config.dataset import Dataset
from voxtraits.corpus.checkboxes import with_unticked
from voxtraits.corpus.columns import read_column
from voxtraits.corpus.matching import Matched, has_sessions, match_rows
from voxtraits.corpus.questionnaires import cronbach_alpha, score_forms
from voxtraits.corpus.questions import question_neuroticism, question_row_numbers
from voxtraits.corpus.reader import KEYS
from voxtraits.corpus.recordings import Annotations, Ratings, Recording
from voxtraits.corpus.scales import on_one_scale
from voxtraits.corpus.sheets import Sheet, clean, with_items
from voxtraits.corpus.tables import MISSING, Table
from voxtraits.errors import InputError, Problems, suggest
from voxtraits.names import DEFAULT_COVARIATES, SPLIT_COLUMNS, slug

if TYPE_CHECKING:
    from voxtraits.corpus.listing import Listing

MAX_CLASSES = 100
HIGH_LOW = {"high": "low", "true": "false", "yes": "no", "y": "n", "h": "l", "t": "f"}


def annotate(dataset: Dataset, listing: "Listing") -> Annotations:
    """Without tables of scores, the table of recordings holds the traits too."""
    result, problems, recordings = Annotations(), Problems(), listing.recordings
    tables = [with_unticked(table, dataset) for table in listing.score_tables()]
    listed = Matched.of(with_unticked(listing.table, dataset), listing.rows)
    by_session = has_sessions(tables)
    matched = [match_rows(table, recordings, by_session=by_session) for table in tables]
    result.unmatched = [row for source in matched for row in source.unmatched]
    result.notes = [note for table in [listing.table, *tables] for note in table.notes]
    scored = with_items(matched or [listed], dataset)
    sheets = [Sheet(listed.table, listed.rows), *scored] if matched else scored
    result.items = [slug(sheet.table.title(name)) for sheet in scored for name in sheet.items]
    traits = {
        t: [s for s in scored if t in s.key] or _having(scored, t) for t in dataset.trait_names
    }
    columns = {name: _first_having(sheets, name) for name in _columns(dataset, sheets)}
    _require([(name, own[0]) for name, own in (traits | columns).items()])
    _check_missing_names(dataset, sheets)
    covariates = set(map(slug, dataset.covariate_names))
    for sheet in sheets:
        plain = [t for t in traits if sheet in traits[t] and t not in sheet.key]
        own = [n for n in columns if sheet in columns[n] and n in covariates]
        clean(sheet, dataset, plain, own, result.notes)
    for trait, sources in traits.items():
        with problems.collect():
            result.traits[trait] = _ratings(dataset, trait, sources, recordings)
    amounts = covariates - set(map(slug, dataset.categorical))
    for name, sources in columns.items():
        with problems.collect():
            result.columns[name] = read_column(sources, name, is_categorical=name not in amounts)
    problems.raise_any()
    _add_questions(result, dataset, tables, recordings)
    return result


def _columns(dataset: Dataset, sheets: list[Sheet]) -> list[str]:
    """The covariates and all else that is read besides the traits."""
    usual = [*DEFAULT_COVARIATES, *SPLIT_COLUMNS]
    present = [name for name in usual if any(name in sheet.table for sheet in sheets)]
    wanted = [*present, *dataset.named_covariates]
    if dataset.anomaly and dataset.anomaly.column:
        wanted.append(dataset.anomaly.column)
    return [name for name in map(slug, wanted) if name not in dataset.trait_names]


def _having(sheets: list[Sheet], name: str) -> list[Sheet]:
    """The sheets with this column, or else one in which it is then missed."""
    return [sheet for sheet in sheets if name in sheet.table] or sheets[-1:]


def _first_having(sheets: list[Sheet], name: str) -> list[Sheet]:
    """A later table is read only for the recordings that the earlier ones lack."""
    found, covered = list[Sheet](), set[str]()
    for sheet in _having(sheets, name):
        cells = zip(sheet.rows, sheet.table.optional(name), strict=True)
        own = {clip for ids, cell in cells if cell.lower() not in MISSING for clip in ids}
        if own - covered or not found:
            found.append(sheet)
            covered |= own
    return found


def _require(wanted: list[tuple[str, Sheet]]) -> None:
    """One message for all columns that are not there, with the likeliest for each."""
    absent = {n: sheet.table for n, sheet in wanted if n not in sheet.table and n not in sheet.key}
    if not absent:
        return
    table = next(iter(absent.values()))
    others = [name for name in table.columns if name not in dict(wanted)]
    near = {name: get_close_matches(name, others, n=1) for name in absent}
    pairs = ", ".join(f"{n}: {table.title(own[0]) if own else '...'}" for n, own in near.items())
    has = "" if all(near.values()) else f" It has {', '.join(map(table.title, others[:30]))}."
    raise InputError(
        f"{table.path} has no column {', '.join(map(repr, absent))}.{has} Map yours, as in "
        f"'columns: {{{pairs}}}', or name your own 'traits' or 'questionnaire'."
    )


def _check_missing_names(dataset: Dataset, sheets: list[Sheet]) -> None:
    known = {*dataset.trait_names}
    for table in (sheet.table for sheet in sheets):
        known |= {*table.columns, *map(slug, table.titles.values())}
    for name in dataset.missing if isinstance(dataset.missing, dict) else ():
        if slug(name) not in known:
            raise InputError(
                f"'missing' names no column in '{name}'. {suggest(name, sorted(known))}"
            )


def _add_questions(
    result: Annotations, dataset: Dataset, tables: list[Table], recordings: list[Recording]
) -> None:
    by_speaker = [table for table in tables if "file" not in table and "clip" not in table]
    about_all = " ".join(filter(None, (question_row_numbers(t, recordings) for t in by_speaker)))
    for ratings in result.traits.values():
        ratings.question = about_all
    if dataset.labels != "classes" and (asked := question_neuroticism(result.traits, recordings)):
        result.traits["neuroticism"].question = f"{asked} {about_all}".strip()


def _ratings(
    dataset: Dataset, trait: str, sources: list[Sheet], recordings: list[Recording]
) -> Ratings:
    scores: dict[str, dict[str, float]] = defaultdict(dict)
    places: dict[tuple[str, str], tuple[Table, int]] = {}
    problems, mapping = Problems(), ""
    classes = _classes(dataset, trait, sources) if dataset.labels == "classes" else {}
    for sheet in sources:
        table = sheet.table
        if classes:
            codes = {key: float(code) for code, key in enumerate(classes)}
            values = [codes.get(cell.lower(), math.nan) for cell in _class_cells(table, trait)]
        else:
            values, mapping = _values(dataset, trait, sheet)
        for row, (ids, rater, value) in enumerate(
            zip(sheet.rows, table.optional("rater"), values, strict=True)
        ):
            for clip in ids:
                known = scores[clip].get(rater, math.nan)
                if math.isnan(known):
                    scores[clip][rater], places[clip, rater] = value, (table, row)
                elif value != known and not math.isnan(value):
                    other, first = places[clip, rater]
                    place = f"row {other.lines[first]}" if other is table else other.where(first)
                    problems.append(
                        f"{table.where(row)}: {_subject(table, row)} has {trait} {value:g} here "
                        f"and {known:g} in {place}. Keep one row, or name a 'rater' column to "
                        "average them, or list them as segments under 'recordings'."
                    )
                    break
    problems.raise_any()
    by_speaker = defaultdict(set)
    for recording in recordings:
        given = [pair for pair in scores.get(recording.id, {}).items() if not math.isnan(pair[1])]
        if given:
            by_speaker[recording.speaker].add(frozenset(given))
    is_by_speaker = all(len(seen) == 1 for seen in by_speaker.values())
    forms = [sheet.forms[trait] for sheet in sources if trait in sheet.key]
    alpha = cronbach_alpha(np.vstack(forms)) if forms else None
    return Ratings(dict(scores), is_by_speaker, mapping, list(classes.values()), alpha)


def _subject(table: Table, row: int) -> str:
    key = next(key for key in KEYS if table.optional(key)[row])
    return f"{key} '{table.worded(key)[row]}'"


def _class_cells(table: Table, trait: str) -> list[str]:
    if table.is_numeric(trait):
        return [f"{number:g}" for number in table.numbers(trait)]
    return table.text(trait)


def _classes(dataset: Dataset, trait: str, sources: list[Sheet]) -> dict[str, str]:
    """Each class in lower case and as first typed, in the order of their labels."""
    cells = [cell for sheet in sources for cell in _class_cells(sheet.table, trait)]
    found = {c.lower(): c for c in reversed(cells) if c.lower() not in MISSING - {"none"}}
    if not 2 <= len(found) <= MAX_CLASSES:
        raise InputError(
            f"{trait} has {len(found)} different values, and 'labels: classes' takes 2 to "
            f"{MAX_CLASSES}. For a score, use 'labels: none', 'median' or 'tertiles'."
        )
    is_numeric = all(sheet.table.is_numeric(trait) for sheet in sources)
    order = sorted(found, key=float) if is_numeric else sorted(found)
    named = {slug(name): value.lower() for name, value in dataset.high.items()}.get(slug(trait))
    order.sort(key=lambda key: key == named if named else HIGH_LOW.get(key) in found)
    return {key: found[key] for key in order}


def _values(dataset: Dataset, trait: str, sheet: Sheet) -> tuple[list[float], str]:
    """A trait's scores and, where the column has two values, which of them is high."""
    table, is_reversed = sheet.table, trait in map(slug, dataset.reverse)
    named = {slug(name): value for name, value in dataset.high.items()}.get(trait)
    if trait in sheet.key:
        numbers, named = score_forms(sheet.answers[trait]).tolist(), None
    elif table.is_numeric(trait) or len({c.lower() for c in table.text(trait)} - MISSING) != 2:
        numbers = on_one_scale(table, trait, dataset)
    else:
        return _high_or_low(table, trait, table.text(trait), named, is_reversed)
    if named is not None:
        return _high_or_low(table, trait, [f"{n:g}" for n in numbers], named, is_reversed)
    ends = sum(dataset.scale_of(trait) or ())
    return [round(ends - number, 12) for number in numbers] if is_reversed else numbers, ""


def _high_or_low(
    table: Table, trait: str, cells: list[str], named: str | None, is_reversed: bool
) -> tuple[list[float], str]:
    cells = [cell.lower() for cell in cells]
    found = set(cells) - MISSING
    high = named.lower() if named else next((h for h in found if {h, HIGH_LOW.get(h)} == found), "")
    if high not in found or len(found) != 2:
        raise InputError(
            f"{table.path}: {trait} has the values {', '.join(sorted(found)[:10])}. For a column "
            f"of two values, say which is high: 'high: {{{trait}: {max(found, default='')}}}'."
        )
    (low,) = found - {high}
    high, low = (low, high) if is_reversed else (high, low)
    values = [math.nan if cell in MISSING else float(cell == high) for cell in cells]
    return values, f"high is '{high}', low is '{low}'"
