"""The CSV files that voxtraits writes, in which users' text stays text."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import IO

import pandas as pd

from voxtraits.names import ID_COLUMNS

# A spreadsheet would run these as formulas, so they get a leading apostrophe.
_FORMULA = re.compile(r"(?!-\d+(\.\d+)?$)'*[=+\-@\t\r]")


def write_csv(table: pd.DataFrame, target: Path | IO[str]) -> None:
    def protect(value: object) -> object:
        return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value

    text = table.select_dtypes(exclude=["number", "bool"])
    safe = table.assign(**{name: text[name].map(protect) for name in text})
    safe.rename(columns=protect).to_csv(target, index=False)


def read_csv(path: Path, *, as_text: Iterable[str] = ()) -> pd.DataFrame:
    """Read back what `write_csv` wrote. Ids such as ``007`` and ``NA`` stay as they are."""

    def restore(value: object) -> object:
        quoted = isinstance(value, str) and value.startswith("'") and _FORMULA.match(value[1:])
        return str(value)[1:] if quoted else value

    table = pd.read_csv(
        path,
        dtype=dict.fromkeys([*ID_COLUMNS, "voice", *as_text], str),
        keep_default_na=False,
        na_values=[""],
    )
    text = table.select_dtypes(exclude=["number", "bool"])
    return table.assign(**{name: text[name].map(restore) for name in text}).rename(columns=restore)
