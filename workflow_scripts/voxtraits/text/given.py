"""Each recording's transcript among those that the user has, with the participant's words alone."""

import os
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from voxtraits.config.dataset import Dataset
from voxtraits.config.text import COLUMN, RECOGNITION, TURNS
from voxtraits.corpus.formats import TABLE_SUFFIXES
from voxtraits.corpus.listing import Listing
from voxtraits.corpus.matching import Matched, has_sessions, match_rows
from voxtraits.corpus.participants import fill_pattern
from voxtraits.corpus.paths import Locator, tidy_path
from voxtraits.corpus.reader import KEYS
from voxtraits.corpus.recordings import Recording
from voxtraits.corpus.segments import span
from voxtraits.corpus.table_files import Renames, read_table
from voxtraits.corpus.tables import Table
from voxtraits.errors import InputError
from voxtraits.text.lines import (
    INTERVIEWER,
    PARTICIPANT,
    SUFFIXES,
    Line,
    plain_lines,
    read_lines,
    spoken,
)

FIELDS = ("stem", "file", "clip", "speaker", "session")
# Other words for missing, such as "None" and "No answer", may have been said.
EMPTY_CELLS = {"", "na", "n/a", "#n/a", "nan", "null", "-", "."}
# Two people do not say this many words alike by chance. More of them have read a script, and so
# have those of a corpus in which over this share of such texts are shared.
MIN_COPIED_WORDS, SCRIPT_SPEAKERS, MAX_COPIED_SHARE = 30, 4, 0.2
NO_TRANSCRIPTS = (
    "The words need transcripts. Add a column 'text' to the recordings, or set the dataset's "
    "'transcripts' to their files, as in \"text/{stem}.txt\", or to auto."
)


@dataclass
class Transcript:
    """Recordings with the same `place` share it. Lines keep their times only where those must
    still say whose they are."""

    source: str
    place: str
    lines: list[Line]

    @property
    def text(self) -> str:
        return " ".join(line.text for line in self.lines)


@dataclass
class Transcripts:
    """By recording. `lacking` has the reason for each that cannot be used. `files` were read."""

    found: dict[str, Transcript] = field(default_factory=dict)
    lacking: dict[str, str] = field(default_factory=dict)
    files: list[Path] = field(default_factory=list)


@dataclass
class Entry:
    """What a source has for a recording: a `file`, or else a `text`."""

    source: str
    place: str
    file: Path | None = None
    text: str = ""


def given_transcripts(listing: Listing, dataset: Dataset) -> Transcripts:
    """A dataset's. Recordings that are left to speech recognition are in neither mapping."""
    recordings, listed = listing.recordings, Matched.of(listing.table, listing.rows)
    origins = _origins(listing, dataset)
    if not origins:
        raise InputError(NO_TRANSCRIPTS)
    if dataset.recognizes and not listing.has_audio:
        raise InputError("'transcripts: auto' needs audio. Add a column 'file' to the recordings.")
    entries: dict[str, Entry] = {}
    for origin in origins:
        if origin == RECOGNITION:
            break
        own = cells(listed) if origin == COLUMN else entries_of(origin, recordings, dataset.columns)
        entries = own | entries
    typed = zip(listed.rows, listed.table.worded("participant"), strict=True)
    labels = {name: label or dataset.participant or "" for ids, label in typed for name in ids}
    result = read_transcripts(recordings, entries, labels, recognizes=dataset.recognizes)
    if dataset.equal_rows != "keep":
        result.lacking |= _copies(recordings, result.found)
    return result


def check_lacking(transcripts: Transcripts, recordings: int, max_excluded: float) -> None:
    if len(lacking := transcripts.lacking) > max_excluded * recordings:
        name, reason = next(iter(lacking.items()))
        raise InputError(
            f"{len(lacking)} of {recordings} recordings lack their words, more than max_excluded. "
            f"For one, {name} {reason.rstrip('.')}. Files under 'transcripts' are relative to the "
            "config file."
        )


def has_transcripts(listing: Listing, dataset: Dataset) -> bool:
    return bool(_origins(listing, dataset))


def _origins(listing: Listing, dataset: Dataset) -> Sequence[str | Path]:
    has = {COLUMN: COLUMN in listing.table, TURNS: isinstance(dataset.turns, Path)}
    return dataset.transcripts or [name for name, is_there in has.items() if is_there]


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
        locate = Locator(Path())
        return files("file", {r.id: locate(fill_pattern(origin, r)) for r in recordings})
    if fields or Path(origin).suffix.lower() not in TABLE_SUFFIXES:
        raise InputError(
            f"The transcripts {origin} are no table and no pattern of files. Name those as in "
            f'"text/{{stem}}.txt", with any of {", ".join(f"{{{name}}}" for name in FIELDS)}.'
        )
    return entries_of(read_table(Path(origin), KEYS, renames), recordings, renames)


def cells(matched: Matched, source: str = "column") -> dict[str, Entry]:
    """A recording's rows are its lines. A cell may also name a file, from the table's folder."""
    table, rows = matched.table, defaultdict[str, dict[str, int]](dict)
    for line, ids, cell in zip(table.lines, matched.rows, table.text(COLUMN), strict=True):
        for name in ids if cell.lower() not in EMPTY_CELLS else ():
            rows[name].setdefault(cell, line)
    entries, locate = dict[str, Entry](), Locator(table.path.parent)
    for name, own in rows.items():
        text = "\n".join(own)
        if len(own) == 1 and text.lower().endswith(SUFFIXES):
            entries |= files("file", {name: locate(tidy_path(text))})
        else:
            entries[name] = Entry(
                source, f"{source} {table.path.name} {[*own.values()]}", text=text
            )
    return entries


def read_transcripts(
    recordings: Sequence[Recording],
    entries: Mapping[str, Entry],
    labels: Mapping[str, str],
    *,
    recognizes: bool,
) -> Transcripts:
    """`labels` has the participant's label in any recording that names one."""
    result, sharing = Transcripts(), defaultdict[str, list[Recording]](list)
    for recording in recordings:
        if entry := entries.get(recording.id):
            sharing[entry.place].append(recording)
        elif not recognizes:
            result.lacking[recording.id] = "has no transcript"
    result.files = list(dict.fromkeys(entry.file for entry in entries.values() if entry.file))
    for own in sharing.values():
        reading = _Reading(entries[own[0].id], own)
        for recording in own:
            try:
                transcript = reading.of(recording, labels.get(recording.id, ""))
            except InputError as error:
                result.lacking[recording.id] = f"has no usable transcript: {error}"
                continue
            if transcript.lines or (recognizes and transcript.source != TURNS):
                result.found[recording.id] = transcript
            elif not recognizes:
                result.lacking[recording.id] = "has no words in its transcript"
    return result


class _Reading:
    """One file or cell, for the recordings that share it."""

    def __init__(self, entry: Entry, recordings: Sequence[Recording]) -> None:
        self._entry = entry
        self._lines = lru_cache(None)(self._read)
        speakers = defaultdict(set)
        for recording in recordings:
            speakers[recording.path].add(recording.speaker)
        self._has_one_clock = len(speakers) == 1
        self._has_several = any(path and len(own) > 1 for path, own in speakers.items())

    def of(self, recording: Recording, label: str) -> Transcript:
        names = (recording.speaker, recording.participant, label)
        known = frozenset(name.casefold() for name in names if name)
        lines, place = self._lines(recording.stem, known), self._entry.place
        is_timed = self._has_one_clock and all(line.span for line in lines)
        is_segment = is_timed and (recording.start, recording.end) != (None, None)
        if is_segment:
            place += f" {recording.id}"
        by_time = is_segment or (is_timed and bool(recording.turns or recording.channel))
        labels = {line.label for line in lines}
        if wanted := labels & ({label.casefold()} - {""}) or labels & known or labels & PARTICIPANT:
            lines = [line for line in lines if line.label in wanted]
        elif not by_time and (len(labels) > 1 or labels & INTERVIEWER):
            raise InputError(
                "none of its speakers is named as the participant. Give their label under "
                "'participant'."
            )
        elif not by_time and self._has_several:
            raise InputError("it is of several speakers, and does not say who says what.")
        if is_segment:
            start, end = span(recording)
            lines = [line for line in lines if line.span and start <= sum(line.span) / 2 < end]
        keeps_times = is_timed and not wanted
        own = [
            Line(each.text, span=each.span if keeps_times else None) for each in lines if each.text
        ]
        return Transcript(self._entry.source, f"{place} {recording.speaker}", own)

    def _read(self, stem: str, known: frozenset[str]) -> list[Line]:
        file = self._entry.file
        lines = read_lines(file, stem, known) if file else plain_lines(self._entry.text, known)
        return [Line(spoken(line.text), line.label, line.span) for line in lines]


def files(source: str, paths: Mapping[str, str]) -> dict[str, Entry]:
    return {k: Entry(source, path, Path(path)) for k, path in paths.items() if os.path.isfile(path)}


def _copies(recordings: Sequence[Recording], found: Mapping[str, Transcript]) -> dict[str, str]:
    """The same long text under two speakers is misfiled, and could train and test at once."""
    by_text = defaultdict(list)
    for recording in recordings:
        own = found.get(recording.id)
        # Timed lines may yet be dealt to the two sides of a conversation.
        if own and not (any(recording.side) and any(line.span for line in own.lines)):
            by_text[own.text.casefold()].append(recording)
    groups = [own for text, own in by_text.items() if len(text.split()) >= MIN_COPIED_WORDS]
    shared = [own for own in groups if 1 < len({r.speaker for r in own}) < SCRIPT_SPEAKERS]
    if len(shared) > max(MAX_COPIED_SHARE * len(groups), 1):
        return {}
    reasons = {}
    for group in shared:
        for recording in group:
            other = next(r.speaker for r in group if r.speaker != recording.speaker)
            reasons[recording.id] = (
                f"has the same transcript as speaker {other} ('equal_rows: keep' allows it)"
            )
    return reasons
