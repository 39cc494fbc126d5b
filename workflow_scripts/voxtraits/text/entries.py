"""Where a recording's transcript is: in a file, in the turns, or in the cells of a table."""

import os
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from voxtraits.config.text import COLUMN, TURNS
from voxtraits.corpus.formats import TABLE_SUFFIXES, read_text
from voxtraits.corpus.matching import Matched, has_sessions, match_rows
from voxtraits.corpus.participants import fill_pattern
from voxtraits.corpus.paths import Locator, tidy_path
from voxtraits.corpus.reader import KEYS
from voxtraits.corpus.recordings import Recording
from voxtraits.corpus.segments import read_times
from voxtraits.corpus.table_files import Renames, read_table
from voxtraits.corpus.tables import Table
from voxtraits.errors import InputError
from voxtraits.text.lines import SUFFIXES, Line, plain_lines

FIELDS = ("stem", "file", "clip", "speaker", "session")
# Other words for missing, such as "None" and "No answer", may have been said.
EMPTY_CELLS = {"", "na", "n/a", "#n/a", "nan", "null", "-", "."}
# A cell that ends so names a file, although not one that can be read.
DOCUMENTS = (".doc", ".docx", ".odt", ".pdf", ".rtf")
MAX_BLANK_BYTES = 1000


@dataclass
class Entry:
    """What a source has for a recording: a `file`, or else `lines`."""

    source: str
    place: str
    file: Path | None = None
    lines: list[Line] = field(default_factory=list)


def entries_of(
    origin: str | Path | Table, recordings: Sequence[Recording], renames: Renames
) -> dict[str, Entry]:
    """By recording, from the turns, a table or a pattern of files."""
    if origin == TURNS:
        return files(TURNS, {recording.id: recording.turns_path for recording in recordings})
    if isinstance(origin, Table):
        return cells(match_rows(origin, recordings, by_session=has_sessions([origin])), "table")
    fields = re.findall(r"\{(\w+)\}", str(origin))
    if fields and set(map(str.lower, fields)) <= set(FIELDS):
        locate, folder = Locator(Path()), os.path.dirname(str(origin).partition("{")[0])
        if not os.path.isdir(locate(folder or ".")):
            raise InputError(
                f"The transcripts' folder {folder} does not exist. Correct or make it."
            )
        return files("file", {r.id: locate(fill_pattern(origin, r)) for r in recordings})
    if fields or Path(origin).suffix.lower() not in TABLE_SUFFIXES:
        raise InputError(
            f"The transcripts {origin} are no table and no pattern of files. Name those as in "
            f'"text/{{stem}}.txt", with any of {", ".join(f"{{{name}}}" for name in FIELDS)}. '
            "A column with another name than 'text' is mapped under 'columns:'."
        )
    return entries_of(read_table(Path(origin), KEYS, renames), recordings, renames)


def cells(matched: Matched, source: str = "column") -> dict[str, Entry]:
    """A recording's rows are its lines, with any `role` and times. A cell may also name a file."""
    table, texts, rows = (
        matched.table,
        matched.table.text(COLUMN),
        defaultdict[str, list[int]](list),
    )
    for row, (ids, text) in enumerate(zip(matched.rows, texts, strict=True)):
        for name in ids if text.lower() not in EMPTY_CELLS else ():
            rows[name].append(row)
    is_listing, roles = source == "column", table.worded("role")
    times = [(None, None)] * len(texts) if is_listing else read_times(table)
    entries, locate = dict[str, Entry](), Locator(table.path.parent)
    for name, own in rows.items():
        # Each rater's row repeats the text.
        own = list({texts[row]: row for row in own}.values()) if "rater" in table else own
        if len(own) == 1 and texts[own[0]].lower().endswith((*SUFFIXES, *DOCUMENTS)):
            entries |= files("file", {name: locate(tidy_path(texts[own[0]]))})
            continue
        lines = []
        for row in own:
            start, end = times[row]
            for line in plain_lines(texts[row]):
                timed = line.span if start is None or end is None else (start, end)
                lines.append(Line(line.text, "" if is_listing else roles[row], timed))
        entries[name] = Entry(source, f"{source} {table.path.name} {own}", lines=lines)
    return entries


def files(source: str, paths: Mapping[str, str]) -> dict[str, Entry]:
    return {k: Entry(source, path, Path(path)) for k, path in paths.items() if _has_text(path)}


def _has_text(path: str) -> bool:
    """A blank file only holds a transcript's place."""
    if not os.path.isfile(path):
        return False
    return os.path.getsize(path) > MAX_BLANK_BYTES or bool(read_text(Path(path)).strip())
