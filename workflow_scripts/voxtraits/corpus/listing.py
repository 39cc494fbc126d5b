"""From a reader's table to recordings. Ids are checked and normalised here, for every reader."""

import math
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import count, pairwise
from pathlib import Path
from typing import TYPE_CHECKING

from voxtraits.audio.spans import Span
from voxtraits.config.dataset import Dataset, Source
from voxtraits.config.text import COLUMN
from voxtraits.corpus.participants import name_participants
from voxtraits.corpus.paths import Locator, tidy_path
from voxtraits.corpus.reader import KEYS, Reader
from voxtraits.corpus.recordings import Recording
from voxtraits.corpus.segments import read_times, span, spoken_alone
from voxtraits.corpus.table_files import frame_table
from voxtraits.corpus.tables import Table
from voxtraits.errors import InputError, Problems
from voxtraits.plugins import Plugin

if TYPE_CHECKING:
    import pandas as pd

MAX_RECORDINGS = 1_000_000


@dataclass
class Listing:
    """`rows` has, for each row of `table`, the ids of its recordings: one, unless it is faulty or
    among the `trimmed` segments that overlapped another speaker's.

    Scores are read apart from it, so that audio work never depends on labels.
    """

    reader: Reader
    table: Table
    recordings: list[Recording]
    rows: list[list[str]]
    trimmed: int = 0

    @property
    def has_audio(self) -> bool:
        return "file" in self.table

    def score_tables(self) -> list[Table]:
        found = self.reader.scores()
        # A reader that has one table may well return it bare.
        tables = [found] if hasattr(found, "columns") else found
        return [_as_table(table, self.reader, "scores", KEYS) for table in tables]


def open_reader(plugin: Plugin, source: Source) -> Reader:
    return plugin.load()(source)


def check_paths(name: str, dataset: Dataset) -> None:
    Problems(
        f"datasets.{name}.{key}: {path} does not exist. Put the data there, or correct the path, "
        "which is relative to the config file."
        for key, path in dataset.paths
        if not path.exists()
    ).raise_any()


def list_recordings(reader: Reader, problems: Problems | None = None) -> Listing:
    """Mistakes in single rows are raised or, given `problems`, added to them."""
    table = _as_table(reader.recordings(), reader, "recordings", ["speaker"])
    if len(table.lines) > MAX_RECORDINGS:
        raise InputError(f"{table.path} is over the limit of {MAX_RECORDINGS:,} recordings.")
    listing, found = Listing(reader, table, [], [[] for _ in table.lines]), Problems()
    locate = cache(Locator(reader.folder))
    rows = _read_rows(table, locate, found)
    rows = name_participants(rows, table, reader.source, reader.folder, locate, found)
    _without_crosstalk(listing, _once_each(listing, rows, found), found)
    if not (listing.recordings or found):
        found.append(f"{table.path}: every segment overlaps another speaker's. Correct the times.")
    if problems is None or not listing.recordings:
        found.raise_any()
    else:
        problems += found
    return listing


def _as_table(
    table: "Table | pd.DataFrame", reader: Reader, label: str, keys: Sequence[str]
) -> Table:
    if isinstance(table, Table):
        return table
    if not hasattr(table, "columns"):
        raise InputError(f"{type(reader).__name__} must give its {label} as a DataFrame.")
    return frame_table(table, Path(f"the table of {label}"), keys, reader.source.columns)


def _read_rows(
    table: Table, locate: Callable[[str], str], problems: Problems
) -> Iterator[tuple[int, Recording]]:
    table.text("speaker")
    clips = table.worded("clip")
    if "clip" not in table and "file" not in table:
        # Without audio, a speaker with one row is one clip.
        clips = table.worded("speaker")
        if len(set(clips)) < len(clips) and "rater" not in table:
            if COLUMN not in table:
                table.text("file")
            clips = _numbered(clips)
    spellings: dict[str, str] = {}
    text = (clips, table.worded("speaker"), table.optional("file"), table.optional("session"))
    rows = zip(*text, read_times(table), strict=True)
    for row, (clip, speaker, typed, session, (start, end)) in enumerate(rows):
        file, clip, place = tidy_path(typed), tidy_path(clip), table.where(row)
        if not speaker or not (file if "file" in table else clip):
            problems.append(f"{place} lacks its speaker or file. Fill it in or remove the row.")
        elif (start or 0) < 0 or (end is not None and end <= (start or 0)):
            problems.append(f"{place}: the times do not fit. Give seconds, with 0 <= start < end.")
        elif (other := spellings.setdefault(speaker.casefold(), speaker)) != speaker:
            problems.append(
                f"{place}: speakers '{speaker}' and '{other}' differ only in case. "
                "Use one spelling for one person, or clearly different ids for two."
            )
        else:
            file = _downloaded(file, locate) if "://" in typed else file
            name = clip or (file if start is None else f"{file}@{start:.10g}")
            yield row, Recording(name, speaker, file, locate(file), session, start, end, clip)


def _numbered(speakers: list[str]) -> list[str]:
    """Ids for the rows of a table with several texts of a speaker."""
    counts = defaultdict[str, Iterator[int]](lambda: count(1))
    return [f"{speaker}#{next(counts[speaker])}" for speaker in speakers]


def _downloaded(address: str, locate: Callable[[str], str]) -> str:
    """The longest end of a web address that is a file here, or else its last part."""
    parts = [part for part in address.split("/") if part]
    endings = ["/".join(parts[n:]) for n in range(len(parts))] or [""]
    return next((file for file in endings if os.path.isfile(locate(file))), endings[-1])


def _once_each(
    listing: Listing, rows: Iterable[tuple[int, Recording]], problems: Problems
) -> dict[int, Recording]:
    """By its first row. A recording may have one for each rater."""
    table, has_raters = listing.table, "rater" in listing.table
    first: dict[str, int] = {}
    found: dict[int, Recording] = {}
    for row, recording in rows:
        earlier = found.get(first.get(recording.id, -1))
        if earlier and earlier.speaker != recording.speaker and not recording.clip:
            # Two people start at once.
            recording.id += f":{recording.speaker}"
        at = first.setdefault(recording.id, row)
        is_same = found.setdefault(at, recording) == recording
        if at == row or (is_same and has_raters):
            listing.rows[row] = [recording.id]
        else:
            cure = (
                "If the rows are ratings, add a 'rater' column"
                if is_same
                else "Give each its own id"
            )
            problems.append(
                f"{table.where(row)}: clip '{recording.id}' is also in row {table.lines[at]}. "
                f"{cure}."
            )
    return found


def _without_crosstalk(listing: Listing, found: dict[int, Recording], problems: Problems) -> None:
    """Lists the recordings. What two speakers' segments share is cut out of both."""
    by_path, pieces = defaultdict(list), {r.id: [r] for r in found.values()}
    for row, recording in found.items():
        by_path[recording.path, recording.side].append(row)
    for rows in (rows for (path, _), rows in by_path.items() if path and len(rows) > 1):
        if clash := _listed_twice(listing.table, {row: found[row] for row in rows}):
            problems.append(clash)
            continue
        segments = [found[row] for row in rows]
        for segment, spans in zip(segments, spoken_alone(segments), strict=True):
            if spans != [span(segment)]:
                listing.trimmed += 1
                pieces[segment.id] = list(_pieces(segment, spans))
            if not spans:
                times = "{:g} to {:g} s".format(*span(segment))
                listing.reader.skipped.append((segment.file, f"has several speakers ({times})"))
    listing.recordings = [piece for own in pieces.values() for piece in own]
    listing.rows = [[piece.id for name in own for piece in pieces[name]] for own in listing.rows]


def _listed_twice(table: Table, segments: dict[int, Recording]) -> str:
    """A row without an end takes the rest of its file, so no other may start there."""
    in_order = sorted(segments.items(), key=lambda pair: (span(pair[1])[0], -span(pair[1])[1]))
    for (before, a), (after, b) in pairwise(in_order):
        if a.end is None:
            clash = f"is under speaker '{b.speaker}' here and '{a.speaker}'"
            return (
                f"{table.where(after)}: {b.file} {clash if a.speaker != b.speaker else 'is also'} "
                f"in row {table.lines[before]}. Keep one row, or give each a start and an end, "
                "a channel or a participant."
            )
    return ""


def _pieces(segment: Recording, spans: list[Span]) -> Iterator[Recording]:
    for number, (start, end) in enumerate(spans, start=1):
        name = segment.id if len(spans) == 1 else f"{segment.id}#{number}"
        yield replace(segment, id=name, start=start, end=None if math.isinf(end) else end)
