"""Which recordings a row of scores or features speaks of. Only its own keys decide."""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from voxtraits.audio.spans import Span
from voxtraits.corpus.lookup import Lookup, folded, loosely
from voxtraits.corpus.reader import KEYS
from voxtraits.corpus.recordings import Recording
from voxtraits.corpus.segments import read_times, span
from voxtraits.corpus.tables import Table
from voxtraits.errors import Problems

# Two tables may round a time differently.
SAME_TIME_SECONDS = 0.051


@dataclass(eq=False)
class Matched:
    """The rows of a table that speak of recordings, each with those recordings' ids."""

    table: Table
    rows: list[list[str]]
    unmatched: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, table: Table, rows: list[list[str]]) -> "Matched":
        """No other row is ever read, so a line of units or of means does no harm."""
        return cls(table.take([n for n, ids in enumerate(rows) if ids]), list(filter(None, rows)))


def has_sessions(tables: Sequence[Table]) -> bool:
    """Otherwise a speaker's scores hold for all sessions, whichever they were given at."""
    rows = {
        (*keys, folded(session))
        for table in tables
        if "session" in table
        for *keys, session in zip(*map(table.optional, (*KEYS, "session")), strict=True)
    }
    return len(rows) > len({row[:-1] for row in rows})


def match_rows(table: Table, recordings: Sequence[Recording], *, by_session: bool) -> Matched:
    key = _key(table, recordings)
    index, problems = Lookup(recordings, key), Problems()
    names = table.worded(key)
    by_name = index.find_all(names)
    by_session &= any(recording.session for recording in recordings)
    candidates = [by_name[name] for name in names]
    rows = _narrow(table, key, candidates, recordings, problems, by_session=by_session)
    unreached = index.unreached({r.id for found in by_name.values() for r in found})
    unmatched = []
    for row, (name, rater) in enumerate(zip(names, table.optional("rater"), strict=True)):
        if not name and rater:
            problems.append(f"{table.where(row)} has a rater but no {key}. Fill it in.")
        elif name and not by_name[name] and (near := unreached.get(loosely(name))):
            problems.append(
                f"{table.where(row)}: {key} '{name}' has no recording, but '{near}' has. "
                "Ids are text: write both the same way."
            )
        elif not rows[row]:
            unmatched.append(f"{table.path.name}, row {table.lines[row]}: {name}")
    if not any(rows) and not problems:
        ours = recordings[0].speaker if key == "speaker" else recordings[0].id
        problems.append(
            f"{table.path}: no {key} matches a recording. It has '{names[0]}', and the recordings "
            f"have '{ours}'. Map the right column to speaker, file or clip under 'columns:'."
        )
    problems.raise_any()
    matched = Matched.of(table, rows)
    matched.unmatched = unmatched
    return matched


def _key(table: Table, recordings: Sequence[Recording]) -> str:
    """A table's own clip numbers mean nothing where the recordings have other ids."""
    clips = set(table.optional("clip"))
    order = (
        ["clip", "file"] if any(r.clip or r.id in clips for r in recordings) else ["file", "clip"]
    )
    present = [key for key in [*order, "speaker"] if key in table]
    return next((key for key in present if any(table.text(key))), present[0])


def _narrow(
    table: Table,
    key: str,
    candidates: list[list[Recording]],
    recordings: Sequence[Recording],
    problems: Problems,
    *,
    by_session: bool,
) -> list[list[str]]:
    """By the row's other keys. What is left must be one speaker's, and by file one file."""
    names, speakers = table.worded(key), table.worded("speaker")
    sessions = table.optional("session") if by_session else [""] * len(names)
    has_times = key != "speaker" and any(r.start or r.end for r in recordings)
    times = read_times(table) if has_times else [(None, None)] * len(names)
    has_files = key == "clip" and "file" in table and any(r.file for r in recordings)
    by_file = Lookup(recordings, "file").find_all(table.text("file")) if has_files else {}
    groups: dict[str, dict[tuple[str, str], list[Recording]]] = {}
    rows = []
    for row, (name, found, file) in enumerate(
        zip(names, candidates, table.optional("file"), strict=True)
    ):
        speaker, session = "" if key == "speaker" else speakers[row], sessions[row]
        own, fault = found, ""
        if found and (speaker or session):
            if name not in groups:
                groups[name] = _by_conversation(found)
            own = groups[name].get((folded(speaker), folded(session)), [])
            if (folded(speaker), "") not in groups[name]:
                fault = (
                    f"is under speaker '{speaker}' here but under '{found[0].speaker}' in the "
                    "recordings. Correct one."
                )
        if times[row] != (None, None) and (key == "file" or len(own) > 1):
            own = _during(own, (times[row][0] or 0, times[row][1] or math.inf))
        if own and by_file.get(file) and all(r.path != own[0].path for r in by_file[file]):
            fault = (
                f"has the file '{file}' here but '{own[0].file}' in the recordings. Correct one."
            )
        elif key != "speaker" and any(r.path != own[0].path for r in own):
            fault = "fits several files. Give its folder too, or add a column 'speaker'."
        elif any(r.speaker != own[0].speaker for r in own):
            fault = "has several speakers. Add a column 'speaker', or 'start' and 'end'."
        if fault:
            problems.append(f"{table.where(row)}: {name} {fault}")
        rows.append([] if fault else [recording.id for recording in own])
    return rows


def _by_conversation(recordings: list[Recording]) -> dict[tuple[str, str], list[Recording]]:
    """By speaker and session, either of which may be left open."""
    groups = defaultdict(list)
    for recording in recordings:
        speaker, session = folded(recording.speaker), folded(recording.session)
        for key in {(speaker, session), (speaker, ""), ("", session), ("", "")}:
            groups[key].append(recording)
    return groups


def _during(recordings: list[Recording], times: Span) -> list[Recording]:
    """The segment with these times, or else those within them. A whole file has all its times."""
    if len(recordings) == 1 and span(recordings[0]) == (0, math.inf):
        return recordings
    start, end = times
    first, last = (
        bisect_left(recordings, (t, 0.0), key=span) for t in (start - SAME_TIME_SECONDS, end)
    )
    inside = [
        r
        for r in recordings[first:last]
        if start < span(r)[1] <= end + SAME_TIME_SECONDS
        or (r.end is None and span(r)[0] <= start + SAME_TIME_SECONDS)
    ]
    same = [
        r
        for r in inside
        if span(r)[0] <= start + SAME_TIME_SECONDS and span(r)[1] >= end - SAME_TIME_SECONDS
    ]
    return same or inside
