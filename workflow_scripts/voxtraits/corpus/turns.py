"""Files that say who speaks when: TextGrid, RTTM, EAF and WebVTT."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from voxtraits.audio.spans import Span, common, merged, total
from voxtraits.corpus.formats import check_file, read_text
from voxtraits.corpus.segments import read_times
from voxtraits.corpus.table_files import read_table
from voxtraits.errors import InputError

# What Praat and the aligners write into an interval without speech.
PAUSE = re.compile(r"[\W_]*(sil|silent|silence|sp|pause|<p:?>)?[\W_]*")
# A tier that shares this much of its time with the participant's, or of theirs, is no other person.
ANNOTATION_SHARE = 0.9
# As in "Name: words", which is how Zoom names a speaker.
PREFIX = re.compile(r"([^:?!\n]{1,60}):\s")
# Tiers with such a word in their name are about something other than speech.
NOT_SPEECH = re.compile(
    r"(?<![a-z])(gesture|gaze|head|hand|face|nod|posture|note|comment|topic|translation)s?(?![a-z])"
)
MAX_SHOWN = 8


@dataclass
class Entry:
    """An interval of a file. `label` is its speaker or its tier, and `person` a tier's owner."""

    label: str
    span: Span
    text: str = ""
    person: str = ""

    def is_of(self, name: str) -> bool:
        return name in (self.label.casefold(), self.person.casefold())


def read_turns(path: Path, stem: str, participant: str) -> dict[str, list[Span]]:
    """Each person's time by their label. The participant's is spelled as it is given."""
    entries, wanted = read_entries(path, stem), participant.casefold()
    has_tiers = path.suffix.lower() in (".textgrid", ".eaf")
    # Instead of a tier each, the speakers may be the text of one tier's intervals.
    naming = {entry.label for entry in entries if entry.text.casefold() == wanted}
    if has_tiers and naming and not any(entry.is_of(wanted) for entry in entries):
        entries = [Entry(entry.text, entry.span) for entry in entries if entry.label in naming]
        has_tiers = False
    turns: dict[str, list[Span]] = defaultdict(list)
    for entry in entries:
        turns[participant if entry.is_of(wanted) else entry.label].append(entry.span)
    if participant not in turns:
        labels = ", ".join(map(repr, list(turns)[:MAX_SHOWN])) or "none"
        raise InputError(
            f"{path.name} has no turns of '{participant}'. Its labels are {labels}. Name the "
            "right one under 'participant'."
        )
    owners = {entry.person for entry in entries if entry.is_of(wanted)}
    people = {entry.label for entry in entries if entry.person not in {"", *owners}} | {participant}
    return {
        label: merged(spans)
        for label, spans in turns.items()
        if label in people or not (has_tiers and _annotates(spans, turns[participant]))
    }


def read_entries(path: Path, stem: str) -> list[Entry]:
    """`stem` is the recording's name, for a file that has the turns of several."""
    reader = READERS.get(path.suffix.lower())
    if reader is None:
        raise InputError(
            f"{path.name} is no TextGrid, RTTM, EAF or WebVTT file. Name one of those."
        )
    check_file(path)
    try:
        return list(reader(path, stem))
    except InputError:
        raise
    except Exception as error:  # The libraries raise unrelated types for a damaged file.
        raise InputError(
            f"{path.name} cannot be read as turns ({type(error).__name__}). Save it again."
        ) from error


def _annotates(spans: list[Span], own: list[Span]) -> bool:
    """Whether a tier has the participant's words or notes on them, or everybody's."""
    shorter = min(total(merged(spans)), total(merged(own)))
    return total(common(spans, own)) >= ANNOTATION_SHARE * shorter


def _textgrid(path: Path, stem: str) -> Iterator[Entry]:
    from praatio.utilities.textgrid_io import parseTextgridStr

    for tier in parseTextgridStr("\n".join([*read_text(path).splitlines(), ""]))["tiers"]:
        # The Montreal Forced Aligner has a speaker's words and phones in a tier each.
        label = re.sub(r" - (words|phones)$", "", tier["name"].strip())
        has_words = not tier["name"].strip().lower().endswith("phones")
        is_speech = tier["class"] == "IntervalTier" and not NOT_SPEECH.search(label.lower())
        for start, end, text in tier["entries"] if is_speech else ():
            if not PAUSE.fullmatch(text.lower()):
                yield Entry(label, (float(start), float(end)), text.strip() if has_words else "")


def _eaf(path: Path, stem: str) -> Iterator[Entry]:
    """A tier that depends on another only annotates it."""
    from pympi import Eaf

    file = Eaf(str(path), suppress_version_warning=True)
    for tier in file.get_tier_names():
        about = file.get_parameters_for_tier(tier)
        if not (about.get("PARENT_REF") or NOT_SPEECH.search(tier.lower())):
            person = (about.get("PARTICIPANT") or "").strip()
            for start, end, text in file.get_annotation_data_for_tier(tier):
                yield Entry(tier, (start / 1000, end / 1000), (text or "").strip(), person)


def _webvtt(path: Path, stem: str) -> Iterator[Entry]:
    """A cue without a name goes on with the speaker before."""
    import webvtt

    cues = webvtt.from_string(read_text(path)).captions
    names = [cue.voice for cue in cues]
    names = names if any(names) else _prefixed_names([cue.text for cue in cues])
    label = ""
    for cue, name in zip(cues, names, strict=True):
        label = (name or label).strip()
        times = cue.start_time.in_milliseconds() / 1000, cue.end_time.in_milliseconds() / 1000
        yield Entry(label, times)


def _prefixed_names(texts: list[str]) -> list[str | None]:
    """Words before a colon are a name if they recur, or if none but the first is in lower case."""
    prefixes = [found[1] if (found := PREFIX.match(text)) else "" for text in texts]
    counts = Counter(prefixes)
    return [
        own if counts[own] > 1 or not any(map(str.islower, own.split()[1:])) else None
        for own in prefixes
    ]


def _rttm(path: Path, stem: str) -> Iterator[Entry]:
    table = read_table(path, ["speaker"])
    files = [file.casefold() for file in table.text("file")]
    is_shared = len(set(files)) > 1
    for file, label, (start, end) in zip(
        files, table.text("speaker"), read_times(table), strict=True
    ):
        if start is None or end is None:
            raise InputError(f"{path.name} has a turn without its times. Fill them in.")
        if not is_shared or file == stem.casefold():
            yield Entry(label, (start, end))


READERS: dict[str, Callable[[Path, str], Iterator[Entry]]] = {
    ".textgrid": _textgrid,
    ".eaf": _eaf,
    ".vtt": _webvtt,
    ".rttm": _rttm,
}
