"""Tables as people save them: find the header, and put each cell under its name."""

import csv
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING

from voxtraits.config.text import COLUMN
from voxtraits.corpus.exports import as_data, own_names
from voxtraits.corpus.formats import WORKBOOKS, Reading, readings, tidy
from voxtraits.corpus.tables import Table, is_number
from voxtraits.errors import InputError
from voxtraits.names import slug

if TYPE_CHECKING:
    import pandas as pd

MAX_TITLE_ROWS = 50

# Our column names to the file's. Where a study's tables differ, one name has several.
Renames = Mapping[str, str | Sequence[str]]


@dataclass
class Header:
    """`names` has our names for each of the `cells`: none, one, or several that it is mapped to."""

    line: int
    cells: list[str]
    names: list[list[str]]

    @classmethod
    def of(cls, line: int, cells: list[str], renames: Renames) -> "Header":
        """A mapped column displaces one that already has the name."""
        ours = defaultdict(list)
        for name, theirs in renames.items():
            for title in [theirs] if isinstance(theirs, str) else theirs:
                ours[slug(title)].append(slug(name))
        plain = [slug(cell) for cell in cells]
        for title, name in own_names(plain).items():
            ours.setdefault(title, [name])
        taken = {"", *(name for title in plain for name in ours.get(title, []))}
        return cls(line, cells, [ours.get(n) or ([] if n in taken else [n]) for n in plain])

    @property
    def words(self) -> int:
        """More in a header than in a title or a row of data."""
        return len({cell for cell in self.cells if cell and not is_number(cell)})

    def has_any(self, keys: Collection[str]) -> bool:
        return not keys or any(name in keys for names in self.names for name in names)


def read_table(path: Path, keys: Collection[str], renames: Renames | None = None) -> Table:
    """Read the table under the header that names one of the keys. Without keys, any can be it."""
    found: list[tuple[Header, Reading]] = []
    try:
        for reading in readings(path):
            if found and reading.separator == " ":
                break
            if header := _find_header(reading, keys, renames or {}):
                found.append((header, reading))
        if not found:
            raise InputError(
                f"{path} has no header with a column {' or '.join(map(repr, keys))}. Add one, or "
                "map yours, as in 'columns: {speaker: Participant}'."
            )
        if path.suffix.lower() in WORKBOOKS and keys and len(found) > 1:
            raise InputError(f"{path} has several sheets that fit. Save the right one by itself.")
        return as_data(_fill(path, *max(found, key=lambda pair: len(pair[0].cells))))
    except csv.Error as error:
        raise InputError(f"{path} is not a table ({error}). Save it as CSV or xlsx.") from error


def frame_table(
    frame: "pd.DataFrame", label: Path, keys: Collection[str], renames: Renames
) -> Table:
    """A DataFrame as if it had been saved and read. A named index counts as a column."""
    named = [name for name in frame.index.names if name is not None and name not in frame]
    frame = frame.reset_index(named) if named else frame
    header = Header.of(0, [str(name) for name in frame.columns], renames)
    if not header.has_any(keys):
        raise InputError(
            f"{label} has no column {' or '.join(map(repr, keys))}. Add one, or map yours, as in "
            "columns={'speaker': 'Participant'}."
        )
    cells = frame.astype(object).where(frame.notna(), "").to_numpy().tolist()
    return as_data(_fill(label, header, Reading(tidy(cells))))


def _find_header(reading: Reading, keys: Collection[str], renames: Renames) -> Header | None:
    """Of the first rows that name a key, the one with the most words. Its rows are left to read."""
    top = list(islice(reading.rows, MAX_TITLE_ROWS + 1))
    if reading.separator == " ":
        # Any title is a row of words. So the header is the last such row of the table's width.
        top = [(line, [cell for cell in cells if cell]) for line, cells in top]
        widths = sorted(len(cells) for _, cells in top)
        rows = [row for row in top if widths[len(widths) // 2] - len(row[1]) in (0, 1)]
        rows = list({tuple(cells): (line, cells) for line, cells in reversed(rows)}.values())
        rows.sort(reverse=bool(keys))
    else:
        rows = top
    headers = (Header.of(*row, renames) for row in rows if keys or sum(map(bool, row[1])) > 1)
    fitting = [header for header in headers if header.has_any(keys)]
    if not fitting:
        return None
    # Without keys, a row of data fits too, and may have a word where the header has none.
    enough = max(header.words for header in fitting) * (1 if keys else 0.75)
    header = next(header for header in fitting if header.words >= enough)
    reading.rows = chain((row for row in top if row[0] > header.line), reading.rows)
    return header


def _fill(path: Path, header: Header, reading: Reading) -> Table:
    table, width = Table(path, {}, [], reading.separator), len(header.cells)
    plain, rows = [cell.lower() for cell in header.cells], []
    for line, cells in reading.rows:
        if reading.separator == " ":
            cells = [cell for cell in cells if cell]
        is_header = cells[0].lower() == plain[0] and [c.lower() for c in cells[:width]] == plain
        if not is_header:
            table.lines.append(line)
            rows.append(cells)
    if not rows:
        raise InputError(f"{path} has a header but no rows.")
    # R's write.table numbers the rows, and gives those numbers no header.
    if reading.separator in (" ", "\t") and _are_numbered(rows, width):
        rows = [cells[1:] for cells in rows]
    for row, cells in enumerate(rows):
        _check_row(table, row, cells, header, reading)
        cells += [""] * (width - len(cells))
    columns = zip(*rows, strict=False)
    for title, names, column in zip(header.cells, header.names, columns, strict=False):
        for name in names:
            if table.columns.setdefault(name, list(column)) != list(column):
                table.doubled.add(name)
            table.titles[name] = title
            if title in reading.labels:
                table.labels[name] = reading.labels[title]
    return table


def _are_numbered(rows: list[list[str]], width: int) -> bool:
    return all(len(c) == width + 1 and c[0] == str(n) for n, c in enumerate(rows, start=1))


def _check_row(table: Table, row: int, cells: list[str], header: Header, reading: Reading) -> None:
    separator, width = table.separator, len(header.cells)
    if any(cells[width:]):
        raise InputError(
            f"{table.where(row)} has more cells than the header. Put quotes around any value that "
            f"holds '{separator or ','}'."
        )
    if separator == " " and len(cells) < width:
        raise InputError(
            f"{table.where(row)} has fewer cells than the header, and spaces do not show which is "
            "empty. Write NA there."
        )
    # An unclosed quote turns the rows after it into one cell, and they would vanish.
    for cell, names in zip(cells, header.names, strict=False):
        swallowed = cell.splitlines()[1:] if separator and "\n" in cell else []
        is_row = any(text.count(separator) == width - 1 for text in swallowed)
        # A transcript's own lines may look like rows.
        if is_row and not (COLUMN in names and reading.is_well_quoted):
            raise InputError(f"{table.where(row)}: a quote is not closed. Close or remove it.")
