"""The file formats that hold tables, each as rows of text."""

import csv
import io
import re
import unicodedata
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from bs4.dammit import UnicodeDammit
from python_calamine import CalamineError, CalamineWorkbook, CellError

from voxtraits.errors import InputError

MAX_MEGABYTES = 500
# A cell may hold the transcript of many hours.
MAX_CELL_CHARACTERS = 10_000_000
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
STATISTICS = (".sav", ".zsav", ".dta")
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".arff", ".rttm", *WORKBOOKS, *STATISTICS)
# What editors save for no text at all.
EMPTY_FILES = (b"", BOM_UTF8, BOM_UTF16_LE, BOM_UTF16_BE)

# Each row that is not empty, with its number in the file.
Rows = Iterator[tuple[int, list[str]]]


@dataclass
class Reading:
    """One way to read a file. `labels` has, by header, the words for a column's codes.

    `text` is the whole file, where the `separator` splits it.
    """

    rows: Rows
    separator: str = ""
    labels: dict[str, dict[str, str]] = field(default_factory=dict)
    text: str = ""

    @cached_property
    def is_well_quoted(self) -> bool:
        try:
            deque(_split(self.text, self.separator, strict=True), 0)
        except csv.Error:
            return False
        return True


def readings(path: Path) -> Iterator[Reading]:
    """A workbook's sheets, or text under each separator. Spaces come last."""
    suffix = path.suffix.lower()
    check_file(path)
    if suffix in WORKBOOKS:
        yield from _sheets(path)
    elif suffix in STATISTICS:
        yield _statistics(path)
    elif suffix in (".arff", ".rttm"):
        lines = read_text(path).splitlines()
        yield Reading(_arff(lines) if suffix == ".arff" else _rttm(lines))
    else:
        text = read_text(path)
        csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARACTERS))
        for separator in ",;\t| ":
            yield Reading(tidy(_split(text, separator)), separator, text=text)


def check_file(path: Path) -> None:
    if not path.is_file():
        raise InputError(f"{path} does not exist. Paths are relative to the config file.")
    if path.stat().st_size > MAX_MEGABYTES * 2**20:
        raise InputError(f"{path} is over the limit of {MAX_MEGABYTES} MB for a table.")


def read_text(path: Path) -> str:
    if (data := path.read_bytes()) in EMPTY_FILES:
        return ""
    return UnicodeDammit(data, user_encodings=["utf-8", "cp1252"]).unicode_markup or ""


def tidy(rows: Iterable[Iterable[object]], first_line: int = 1) -> Rows:
    for line, row in enumerate(rows, start=first_line):
        cells = [_text(cell) for cell in row]
        if any(cells):
            yield line, cells


def _split(text: str, separator: str, *, strict: bool = False) -> Iterator[list[str]]:
    stream = io.StringIO(text, newline="")
    return csv.reader(stream, delimiter=separator, skipinitialspace=True, strict=strict)


def _text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        cell = f"{cell:.0f}"
    elif isinstance(cell, CellError):
        cell = cell.value
    return unicodedata.normalize("NFC", "" if cell is None else str(cell)).strip()


def _sheets(path: Path) -> Iterator[Reading]:
    """A cell that is merged downwards counts for each of its rows."""
    has_merges = path.suffix.lower() != ".ods"
    try:
        book = CalamineWorkbook.from_path(path)
        for name in book.sheet_names:
            sheet = book.get_sheet_by_name(name, load_merged_cells=has_merges)
            rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
            for (top, column), (bottom, _) in sheet.merged_cell_ranges if has_merges else ():
                for row in rows[top + 1 : bottom + 1]:
                    row[column : column + 1] = rows[top][column : column + 1]
            yield Reading(tidy(rows))
    except CalamineError as error:
        raise InputError(f"{path} is not a table ({error}). Save it as CSV or xlsx.") from error


def _statistics(path: Path) -> Reading:
    """An SPSS or Stata file. The library empties the cells that it declares missing."""
    import pyreadstat

    read = pyreadstat.read_dta if path.suffix.lower() == ".dta" else pyreadstat.read_sav
    try:
        columns, about = read(path, output_format="dict")
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        raise InputError(f"{path} cannot be read ({error}). Save it as CSV or xlsx.") from error
    labels = {
        name: {_text(code): _text(word) for code, word in words.items()}
        for name, words in about.variable_value_labels.items()
    }
    rows = [columns.keys(), *zip(*columns.values(), strict=True)]
    return Reading(tidy(rows, first_line=0), labels=labels)


def _arff(lines: list[str]) -> Rows:
    """Weka's format, as openSMILE writes it."""
    names = []
    for line, text in enumerate(lines, start=1):
        if found := re.match(r"""\s*@attribute\s+('[^']*'|"[^"]*"|\S+)""", text, re.IGNORECASE):
            names.append(found[1].strip("'\""))
        elif text.strip().lower() == "@data":
            yield line, names
            data = ("" if text.startswith("%") else text for text in lines[line:])
            yield from tidy(csv.reader(data, quotechar="'", skipinitialspace=True), line + 1)
            return


def _rttm(lines: list[str]) -> Rows:
    """A diariser's turns. Its times are a start and a duration."""
    yield 0, ["file", "start", "duration", "speaker"]
    for line, cells in tidy(text.split() for text in lines):
        if cells[0].upper() == "SPEAKER":
            yield line, [*cells[1:2], *cells[3:5], *cells[7:8]]
