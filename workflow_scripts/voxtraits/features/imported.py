"""Features that the user computed elsewhere."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from voxtraits.config.text import COLUMN
from voxtraits.corpus.exports import FRAME_COLUMNS
from voxtraits.corpus.matching import has_sessions, match_rows
from voxtraits.corpus.reader import KEYS
from voxtraits.corpus.recordings import Recording
from voxtraits.corpus.table_files import Renames, frame_table, read_table
from voxtraits.corpus.tables import MISSING, Table
from voxtraits.errors import InputError, Problems
from voxtraits.features.base import NOT_FEATURES
from voxtraits.names import SPLIT_COLUMNS, slug

BOOLEANS = {"true": "1", "false": "0"}
BESIDE_FEATURES = (*NOT_FEATURES, *SPLIT_COLUMNS, COLUMN)


def import_features(
    files: Sequence[Path],
    recordings: Sequence[Recording],
    traits: Sequence[str],
    renames: Renames | None = None,
) -> pd.DataFrame:
    """Features by recording id. Recordings that the table lacks have no row.

    Files with the same columns have other rows of the table, and the rest have other columns.
    """
    blocks: dict[frozenset[str], list[pd.DataFrame]] = {}
    for path in files:
        read = _read_parquet if path.suffix.lower() == ".parquet" else _read_text
        table, values = read(path, renames or {})
        columns = frozenset([*table.columns, *values]).difference(BESIDE_FEATURES)
        blocks.setdefault(columns, []).append(by_recording(table, values, recordings, traits))
    stacked = [pd.concat(own) for own in blocks.values()]
    names = " and ".join(path.name for path in files)
    for block in stacked:
        if block.index.has_duplicates:
            twice = block.index[block.index.duplicated()][0]
            raise InputError(f"{names} both have a row for '{twice}'. Keep one.")
    whole = pd.concat(stacked, axis=1, join="inner")
    if whole.columns.has_duplicates:
        raise InputError(
            f"{names} share the column '{whole.columns[whole.columns.duplicated()][0]}', but not "
            "all. Give them the same columns, or different ones."
        )
    return whole


def by_recording(
    table: Table, values: pd.DataFrame, recordings: Sequence[Recording], traits: Sequence[str]
) -> pd.DataFrame:
    """The values, whose index is the table's row numbers, by the recordings that those name."""
    check_values(table.path, values, traits)
    by_session = has_sessions([table]) or not ("clip" in table or "file" in table)
    matched = match_rows(table, recordings, by_session=by_session)
    lines, problems = dict[str, int](), Problems()
    for line, ids in zip(matched.table.lines, matched.rows, strict=True):
        if twice := [name for name in ids if lines.setdefault(name, line) != line]:
            problems.append(
                f"{table.path}, row {line}: '{twice[0]}' has a second row. Keep one row for each "
                "recording, or list the segments as the recordings."
            )
    problems.raise_any()
    found = values.loc[list(lines.values())].set_axis(list(lines)).dropna(how="all")
    return found.astype(np.float32)


def check_values(path: Path, values: pd.DataFrame, traits: Sequence[str]) -> None:
    taken = set(map(slug, traits))
    for name in values:
        if slug(name) in taken:
            raise InputError(f"{path}: the column '{name}' is a trait, not a feature. Remove it.")
    if values.empty or np.isinf(values.to_numpy(np.float32)).any():
        raise InputError(f"{path} needs feature columns, with finite numbers or empty cells.")


def split_frame(frame: pd.DataFrame, path: Path, renames: Renames) -> tuple[Table, pd.DataFrame]:
    """A frame's keys, and its values."""
    named = [name for name in frame.index.names if name is not None and name not in frame]
    frame = frame.reset_index(named) if named else frame
    beside = {*BESIDE_FEATURES, *FRAME_COLUMNS}
    for name, theirs in renames.items():
        if slug(name) in beside:
            beside |= set(map(slug, [theirs] if isinstance(theirs, str) else theirs))
    is_key = np.array([slug(str(column)) in beside for column in frame], bool)
    # With an empty cell, true and false are objects.
    values = frame.loc[:, ~is_key]
    other = values.select_dtypes(exclude=["number", "bool"])
    values = values.astype({c: float for c in other if infer_dtype(other[c]) == "boolean"})
    text = list(values.select_dtypes(exclude=["number", "bool"]))
    if not is_key.any() or text:
        raise InputError(
            f"{path} needs a 'clip' or 'file' column, and only numbers besides: {text}"
        )
    times = [column for column in frame if slug(str(column)) == "duration"]
    keys = frame[[*frame.columns[is_key], *times]].reset_index(drop=True)
    table = frame_table(keys, path, KEYS, renames)
    return table, values.rename(columns=str).set_axis(range(1, len(frame) + 1))


def _read_text(path: Path, renames: Renames) -> tuple[Table, pd.DataFrame]:
    table, values, problems = read_table(path, KEYS, renames), {}, Problems()
    for name in (name for name in table.columns if name not in BESIDE_FEATURES):
        cells = table.columns[name]
        # A column without a single digit is a remark, and one with some must be all numbers.
        if not re.search(r"\d", "".join(cells)):
            words = {cell.lower() for cell in cells} - MISSING
            if not (words and words <= BOOLEANS.keys()):
                continue
            table.columns[name] = [BOOLEANS.get(cell.lower(), "") for cell in cells]
        with problems.collect():
            values[name] = table.numbers(name)
    problems.raise_any()
    return table, pd.DataFrame(values, table.lines)


def _read_parquet(path: Path, renames: Renames) -> tuple[Table, pd.DataFrame]:
    try:
        frame = pd.read_parquet(path)
    except (OSError, ValueError) as error:
        raise InputError(f"{path} cannot be read as Parquet: {error}") from error
    return split_frame(frame, path, renames)
