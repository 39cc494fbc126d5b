"""Each recording's transcript among those that the user has, with the participant's words alone."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import takewhile
from pathlib import Path

from voxtraits.config.dataset import Dataset
from voxtraits.config.text import COLUMN, RECOGNITION, TURNS
from voxtraits.corpus.listing import Listing
from voxtraits.corpus.matching import Matched
from voxtraits.corpus.recordings import Recording
from voxtraits.corpus.segments import span
from voxtraits.errors import InputError
from voxtraits.text.dialogue import attributed, participants_label
from voxtraits.text.entries import Entry, cells, entries_of
from voxtraits.text.lines import Line, read_lines, spoken

# Two people do not say this many words alike by chance. So many of them have read a script.
MIN_COPIED_WORDS, SCRIPT_SPEAKERS = 30, 4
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

    @property
    def settled(self) -> set[str]:
        """The recordings that are not left to speech recognition."""
        return self.found.keys() | self.lacking.keys()


def given_transcripts(listing: Listing, dataset: Dataset) -> Transcripts:
    """A dataset's. Recordings that are left to speech recognition are in neither mapping."""
    recordings, listed = listing.recordings, Matched.of(listing.table, listing.rows)
    origins = _origins(listing, dataset)
    if not origins:
        raise InputError(NO_TRANSCRIPTS)
    if dataset.recognizes and not listing.has_audio:
        raise InputError("'transcripts: auto' needs audio. Add a column 'file' to the recordings.")
    entries: dict[str, Entry] = {}
    for origin in takewhile(lambda own: own != RECOGNITION, origins):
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


def check_participant(listing: Listing, dataset: Dataset) -> None:
    if dataset.participant and not (dataset.turns or has_transcripts(listing, dataset)):
        raise InputError(
            "'participant' is a label in the 'turns' or the 'transcripts'. Name those too."
        )


def has_transcripts(listing: Listing, dataset: Dataset) -> bool:
    return bool(_origins(listing, dataset))


def _origins(listing: Listing, dataset: Dataset) -> Sequence[str | Path]:
    has = {COLUMN: COLUMN in listing.table, TURNS: isinstance(dataset.turns, Path)}
    return dataset.transcripts or [name for name, is_there in has.items() if is_there]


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
        # An id such as 1 or A may be anyone's label.
        speaker = recording.speaker if len(recording.speaker) > 1 else ""
        known = frozenset(
            name.casefold() for name in (speaker, recording.participant, label) if name
        )
        lines, place = self._lines(recording.stem, known), self._entry.place
        is_timed = self._has_one_clock and all(line.span for line in lines)
        is_segment = is_timed and (recording.start, recording.end) != (None, None)
        labels = {line.label for line in lines}
        if is_segment:
            start, end = span(recording)
            lines = [line for line in lines if line.span and start <= sum(line.span) / 2 < end]
            place += f" {recording.id}"
            labels = labels if labels & known else {line.label for line in lines}
        own = participants_label(labels, label.casefold(), known)
        by_time = is_segment or (is_timed and bool(recording.turns or recording.channel))
        if own:
            lines = [line for line in lines if line.label == own]
        elif label and lines and not recording.turns:
            raise InputError(f"no line starts with the participant's label, as in '{label}: ...'.")
        elif self._has_several and not by_time:
            raise InputError("it is of several speakers, and does not say who says what.")
        keeps_times = is_timed and not own
        said = [Line(one.text, span=one.span if keeps_times else None) for one in lines if one.text]
        return Transcript(self._entry.source, f"{place} {recording.speaker}", said)

    def _read(self, stem: str, known: frozenset[str]) -> list[Line]:
        file = self._entry.file
        lines = attributed(read_lines(file, stem, known) if file else self._entry.lines, known)
        return [Line(spoken(line.text), line.label, line.span) for line in lines]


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
    reasons = {}
    for group in shared:
        for recording in group:
            other = next(r.speaker for r in group if r.speaker != recording.speaker)
            reasons[recording.id] = (
                f"has the same transcript as speaker {other} ('equal_rows: keep' allows it)"
            )
    return reasons
