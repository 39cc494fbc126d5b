"""A covariate, or any other column that describes recordings."""

import math
from collections.abc import Sequence

from voxtraits.corpus.matching import Matched
from voxtraits.corpus.tables import MISSING, is_number
from voxtraits.errors import InputError

GENDERS = {
    **dict.fromkeys(["m", "male", "man"], "male"),
    **dict.fromkeys(["f", "w", "female", "woman"], "female"),
}
# With this many different numbers, and this share of them, a column's words are slips.
MIN_AMOUNTS, MIN_NUMBER_SHARE = 6, 0.75


def read_column(
    sources: Sequence[Matched], name: str, *, is_categorical: bool
) -> dict[str, str | float]:
    """By recording: numbers, or categories in one spelling each. The first table with one wins."""
    result: dict[str, str | float] = {}
    spellings = dict(GENDERS) if name in ("gender", "sex") else {}
    for source in sources:
        own = _read(source, name, spellings, is_categorical=is_categorical)
        shared = own.keys() & result.keys()
        if 2 * sum(own[clip] != result[clip] for clip in shared) > len(shared):
            # It is coded in another way.
            continue
        result = own | result
        if len(set(map(type, result.values()))) > 1:
            raise InputError(
                f"{name} is numbers in one of {sources[0].table.path} and {source.table.path}, and "
                "words in the other. Code it in one way."
            )
    return result


def _read(
    source: Matched, name: str, spellings: dict[str, str], *, is_categorical: bool
) -> dict[str, str | float]:
    table, cells, result = source.table, source.table.worded(name), dict[str, str | float]()
    words = {cell for cell in set(cells) if not (is_number(cell) or cell.lower() in MISSING)}
    if words and not is_categorical and _are_amounts(cells):
        row = next(row for row, cell in enumerate(cells) if cell in words)
        raise InputError(
            f"{table.where(row)}: {name} is '{cells[row]}', among numbers. Correct it, list it "
            f"under 'missing:', or name {name} under 'categorical:'."
        )
    values: Sequence[str | float | None]
    if words:
        missing = MISSING - {"none"}
        values = [
            None if c.lower() in missing else spellings.setdefault(c.lower(), c) for c in cells
        ]
    else:
        values = [None if math.isnan(number) else number for number in table.numbers(name)]
    for row, (ids, value) in enumerate(zip(source.rows, values, strict=True)):
        for clip in ids:
            if value is not None and result.setdefault(clip, value) != value:
                raise InputError(
                    f"{table.where(row)}: {name} is '{value}' here but '{result[clip]}' in an "
                    "earlier row for the same recording. Correct one."
                )
    return result


def _are_amounts(cells: list[str]) -> bool:
    given = [cell for cell in cells if cell.lower() not in MISSING]
    numbers = list(filter(is_number, given))
    return len(set(numbers)) >= MIN_AMOUNTS and len(numbers) >= MIN_NUMBER_SHARE * len(given)
