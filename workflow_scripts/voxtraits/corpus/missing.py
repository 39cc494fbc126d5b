"""Codes for missing values, such as -9 and 999."""

import math
import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress

from voxtraits.corpus.answers import Scale
from voxtraits.corpus.tables import MISSING, Table, is_number
from voxtraits.errors import InputError
from voxtraits.names import slug

CODE = re.compile(r"-[1-9]|9|-?(9+[6-9]|6{2,}|7{2,}|8{2,})")
# The likes of -1 and -2 are answers on another scale if they are this common, or beside a 0.
MAX_SMALL_CODE, MAX_SMALL_SHARE = 3, 1 / 3
BUILT_IN_SCALES = {"age": (0, 120), "gender": (0, 7), "sex": (0, 7)}


def blank_declared(
    table: Table,
    columns: Mapping[str, Collection[str]],
    missing: Sequence[str] | Mapping[str, Sequence[str]],
    notes: list[str],
) -> Table:
    """Without the codes under the dataset's `missing`. `columns` has each one's other names."""
    found = {}
    for name, aliases in columns.items():
        codes = missing
        if isinstance(missing, Mapping):
            codes = [code for key, own in missing.items() if slug(key) in aliases for code in own]
        if codes:
            words, labels = {code.casefold() for code in codes}, table.labels.get(name, {})
            numbers = {float(code) for code in codes if re.fullmatch(r"-?\d+(\.\d+)?", code)}
            found[name] = {c for c, value in _numbers(table, name).items() if value in numbers}
            found[name] |= {
                cell
                for cell in set(table.text(name))
                if words & {cell.casefold(), labels.get(cell, cell).casefold()}
            }
    return _blank(table, found, notes)


def blank_conventional(table: Table, scales: Mapping[str, Scale], notes: list[str]) -> Table:
    """Without the usual codes that lie outside each column's scale."""
    found = {name: _numbers(table, name) for name in scales}
    for name, (low, high) in scales.items():
        outside = {c: value for c, value in found[name].items() if not low <= value <= high + 1}
        found[name] = {cell: value for cell, value in outside.items() if is_code(value)}
    small = sum(
        abs(found[name].get(cell, math.inf)) <= MAX_SMALL_CODE
        for name in scales
        if found[name]
        for cell in table.text(name)
    )
    is_common = small > MAX_SMALL_SHARE * len(table.lines) * len(scales)
    has_zero = any(low > 0 and "0" in table.text(name) for name, (low, _) in scales.items())
    least = MAX_SMALL_CODE if is_common or has_zero else 0
    codes = {
        name: {c for c, value in own.items() if abs(value) > least} for name, own in found.items()
    }
    return _blank(table, codes, notes)


def blank_built_in(table: Table, covariates: Collection[str], notes: list[str]) -> Table:
    """Without the usual codes in those covariates whose range is known."""
    for name in sorted(BUILT_IN_SCALES.keys() & covariates):
        # Two groups are often coded -1 and 1.
        if not set(table.text(name)) <= {"-1", "1", "+1", *MISSING}:
            table = blank_conventional(table, {name: BUILT_IN_SCALES[name]}, notes)
    return table


def refuse_far_codes(table: Table, traits: Collection[str], covariates: Collection[str]) -> None:
    """For columns without a scale, where such a value may be true. One message for them all."""
    found = {}
    for name in [*traits, *covariates]:
        codes = far_codes(set(_numbers(table, name).values()))
        # An age of 77 is no more than old.
        if codes := [code for code in codes if name != "age" or not 0 < code < 99]:
            found[name] = ", ".join(f"{code:g}" for code in codes)
    if found:
        setting = ", ".join(f"{name}: [{codes}]" for name, codes in found.items())
        raise InputError(
            f"{table.path}: these values lie far from the rest, and look like codes for missing. "
            f"If they are, set 'missing: {{{setting}}}'. If not, give the traits' 'scale', or "
            "name a covariate under 'continuous' or 'categorical'."
        )


def far_codes(values: set[float]) -> list[float]:
    """Those beyond the others by half of their range, negative where none is, or 9 among means."""
    codes = set(filter(is_code, values))
    if len(values - codes) <= MAX_SMALL_CODE or min(values - codes) < 1:
        # Near 0, or on a short scale, -2 and its like are too often true.
        codes = {code for code in codes if not -7 < code < -1}
    rest = values - codes
    if len(rest) < 2:
        return []
    low, high = min(rest), max(rest)
    step = 1 if all(value % 1 == 0 for value in rest) else 0
    are_means = not step and low >= 1 and high <= 7
    for code in sorted(codes, key=lambda code: max(low - code, code - high)):
        gap = max(low - code, code - high)
        # Around 0, a short scale may well go on below it.
        is_negative = code < 0 <= low and not (code == -1 and low < 1 < high <= 3)
        is_far = gap > (high - low) / 2 or is_negative or (code == 9 and are_means)
        if gap <= step or not is_far or 0 < code < low:
            low, high = min(low, code), max(high, code)
    return sorted(code for code in codes if not low <= code <= high)


def is_code(value: float) -> bool:
    return value % 1 == 0 and bool(CODE.fullmatch(f"{value:.0f}"))


def _numbers(table: Table, name: str) -> dict[str, float]:
    """The cells that are plainly numbers."""
    found = {}
    for cell in filter(is_number, set(table.text(name))):
        with suppress(ValueError):
            found[cell] = table.number(cell)
    return found


def _blank(table: Table, codes: Mapping[str, Collection[str]], notes: list[str]) -> Table:
    changed, places = {}, dict[str, Counter[str]]()
    for name in filter(codes.__getitem__, codes):
        changed[name] = ["" if cell in codes[name] else cell for cell in table.text(name)]
        for cell in filter(codes[name].__contains__, table.text(name)):
            places.setdefault(cell, Counter())[table.title(name)] += 1
    for code, counts in sorted(places.items()):
        columns = ", ".join(counts) if len(counts) <= 5 else f"{len(counts)} columns"
        notes.append(f"{table.path.name}: {code} is missing in {columns} ({counts.total()} cells)")
    return table.with_columns(changed)
