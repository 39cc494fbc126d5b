"""A transcript's lines, each with its speaker and its time where the file gives them."""

import html
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from voxtraits.audio.spans import Span
from voxtraits.corpus.formats import read_text
from voxtraits.corpus.turns import READERS, read_entries
from voxtraits.errors import InputError

PLAIN, SUBTITLES = (".txt", ".lab"), (".srt", ".vtt")
SUFFIXES = (*PLAIN, *SUBTITLES, ".textgrid", ".eaf")
MAX_MEGABYTES = 50
# Labels that need no setting.
PARTICIPANT = {"participant", "interviewee", "respondent", "par"}
INTERVIEWER = {"interviewer", "experimenter", "researcher", "moderator", "inv"}
# A line such as "Date: 1 May" is about the transcript.
HEADINGS = {
    "title",
    "date",
    "time",
    "duration",
    "file",
    "id",
    "location",
    "language",
    "transcriber",
}

_CLOCK = r"\d+:\d\d(?::\d\d)?(?:[.,-]\d+)?"
_TIME = rf"[\[(#]?{_CLOCK}(?: *(?:-->|-) *{_CLOCK})?[\])#]?"
_NAME = r"[\[*]*(\w[\w.'-]*(?: [\w.'-]+){0,3})[\]*]*"
# As in "Anna: words", "[00:01] *PAR: words" and, with the words below it, "Speaker 1  0:03".
PREFIX = re.compile(rf"(?:{_TIME}\s*)?(?:- )?{_NAME}\s*(?:{_TIME}\s*)?:(?:\s+|$|(?=[^\W\d]))")
HEADER = re.compile(rf"{_NAME}(?:\s\s+|\t| (?=[\[(])){_TIME}$")
TIMES = re.compile(rf"^\s*{_TIME}(?!\S)|#{_CLOCK}#")
VOICE_TAG = re.compile(r"<v(?:\.\S+)?\s+([^>]+)>")
# What transcribers and subtitles add, such as [laughs] and <i>.
REMARK = re.compile(r"\[[^\[\]]{0,200}\]|</?\w[^<>]{0,60}>|\{\\an\d\}")
# A tier with so few different texts, each used this often, only marks who speaks.
MAX_MARKS, MIN_USES = 4, 2


@dataclass
class Line:
    """`label` is in lower case, and empty where nothing says who speaks."""

    text: str
    label: str = ""
    span: Span | None = None


def read_lines(path: Path, stem: str, known: Collection[str]) -> list[Line]:
    """`known` are the participant's labels. No message quotes the file."""
    suffix = path.suffix.lower()
    if suffix not in (*SUFFIXES, *READERS):
        raise InputError(f"{path.name} is no text, SRT, WebVTT, TextGrid or EAF file. Save it so.")
    if path.stat().st_size > MAX_MEGABYTES * 2**20:
        raise InputError(f"{path.name} is over the limit of {MAX_MEGABYTES} MB for a transcript.")
    if suffix in PLAIN:
        return plain_lines(read_text(path), known)
    if suffix in SUBTITLES:
        return _labelled(list(_subtitles(path)), known)
    return list(_tiers(path, stem, known))


def plain_lines(text: str, known: Collection[str]) -> list[Line]:
    """Turns that start with a known label may also follow each other on one line."""
    labels = "|".join(map(re.escape, sorted({*known, *PARTICIPANT, *INTERVIEWER})))
    lines = []
    for line in filter(None, map(str.strip, text.splitlines())):
        first = PREFIX.match(line)
        turns = rf"\s(?=(?i:{labels}|{re.escape(first[1])}): )(?![a-z])" if first else "$^"
        lines += [Line(own) for own in re.split(turns, line)]
    return _labelled(lines, known)


def spoken(text: str) -> str:
    """The words alone, with single spaces."""
    plain = html.unescape(REMARK.sub(" ", TIMES.sub(" ", text)))
    return " ".join(unicodedata.normalize("NFC", plain).split())


def _labelled(lines: list[Line], known: Collection[str]) -> list[Line]:
    """A line without a label goes on with the speaker before. Any lines above the first go."""
    if any(line.label for line in lines):
        starts = lines
    else:
        pairs = [(line, _split(line)) for line in lines]
        pairs = [(line, own) for line, own in pairs if not _is_heading(own, known)]
        names = _names([own for _, own in pairs], known)
        if not names:
            return [line for line, _ in pairs]
        starts = [own if own.label.casefold() in names else line for line, own in pairs]
    label, result = "", []
    for line in starts:
        if label := line.label.casefold() or label:
            result.append(replace(line, label=label))
    return result


def _split(line: Line) -> Line:
    """With what could be a name as its label."""
    found = HEADER.match(line.text) or PREFIX.match(line.text)
    return Line(line.text[found.end() :], found[1], line.span) if found else line


def _is_heading(line: Line, known: Collection[str]) -> bool:
    is_id = bool(line.label) and line.text.casefold() in known and len(line.text) > 1
    return line.span is None and (is_id or line.label.casefold() in HEADINGS)


def _names(lines: list[Line], known: Collection[str]) -> set[str]:
    """The labels that are speakers'. None, where the colons are only those of prose."""
    counts = Counter(line.label.casefold() for line in lines if line.label)
    sure = counts.keys() & {*known, *PARTICIPANT, *INTERVIEWER}
    recurring = {name for name, count in counts.items() if count > 1}
    titled = {line.label.casefold() for line in lines if _is_titled(line.label)}
    is_regular = len(lines) > 1 and all(_is_titled(line.label) for line in lines)
    opens = bool(lines) and lines[0].label.casefold() in recurring
    return sure | recurring | titled if sure or is_regular or opens or len(recurring) > 1 else set()


def _is_titled(label: str) -> bool:
    return bool(label) and not any(map(str.islower, label.split()))


def _subtitles(path: Path) -> Iterator[Line]:
    import webvtt

    lines = read_text(path).strip().splitlines()
    try:
        cues = webvtt.WebVTT.from_buffer(lines, path.suffix.lower()[1:]).captions if lines else []
    except Exception as error:  # The library raises unrelated types for a damaged file.
        raise InputError(f"{path.name} cannot be read as subtitles. Save it again.") from error
    for cue in cues:
        span = cue.start_time.in_milliseconds() / 1000, cue.end_time.in_milliseconds() / 1000
        for line in cue.lines:
            unnamed, *named = VOICE_TAG.split(line)
            if unnamed := re.sub(r"</?\w[^<>]*>", "", unnamed).strip():
                yield Line(unnamed, span=span)
            for voice, words in zip(named[::2], named[1::2], strict=True):
                yield Line(words, voice.strip(), span)


def _tiers(path: Path, stem: str, known: Collection[str]) -> Iterator[Line]:
    """Of a person's tiers, only that with the most text counts, since the others repeat it."""
    tiers: dict[tuple[str, str], list[Line]] = defaultdict(list)
    for entry in read_entries(path, stem):
        tier = entry.label.casefold()
        label = tier if tier in known else entry.person.casefold() or tier
        if entry.text and entry.text.casefold() != label:
            tiers[label, tier].append(Line(entry.text, label, entry.span))
    fullest = {}
    for (label, _), own in sorted(tiers.items(), key=lambda pair: sum(map(_size, pair[1]))):
        if (marks := len({line.text for line in own})) > MAX_MARKS or len(own) < MIN_USES * marks:
            fullest[label] = own
    for own in fullest.values():
        yield from sorted(own, key=lambda line: line.span or (0, 0))


def _size(line: Line) -> int:
    return len(line.text)
