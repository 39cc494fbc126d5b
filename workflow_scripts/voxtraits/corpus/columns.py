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
    """By recording: numbers, or categories in one spelling each."""
    result: dict[str, str | float] = {}
    spellings = dict(GENDERS) if name in ("gender", "sex") else {}
    cells = [source.table.worded(name) for source in sources]
    is_numeric = all(is_number(c) or c.lower() in MISSING for own in cells for c in set(own))
    for source, own in zip(sources, cells, strict=True):
        table = source.table
        values: Sequence[str | float | None]
        if not (is_numeric or is_categorical) and _are_amounts(own):
            row = next(n for n, c in enumerate(own) if not (is_number(c) or c.lower() in MISSING))
            raise InputError(
                f"{table.where(row)}: {name} is '{own[row]}', among numbers. Correct it, list it "
                f"under 'missing:', or name {name} under 'categorical:'."
            )
        if is_numeric:
            values = [None if math.isnan(number) else number for number in table.numbers(name)]
        else:
            values = [
                None if c.lower() in MISSING - {"none"} else spellings.setdefault(c.lower(), c)
                for c in own
            ]
        for row, (ids, value) in enumerate(zip(source.rows, values, strict=True)):
            for clip in ids:
                if value is not None and result.setdefault(clip, value) != value:
                    raise InputError(
                        f"{table.where(row)}: {name} is '{value}' here but '{result[clip]}' in an "
                        "earlier row or table for the same recording. Correct one."
                    )
    return result


def _are_amounts(cells: list[str]) -> bool:
    given = [cell for cell in cells if cell.lower() not in MISSING]
    numbers = list(filter(is_number, given))
    return len(set(numbers)) >= MIN_AMOUNTS and len(numbers) >= MIN_NUMBER_SHARE * len(given)
