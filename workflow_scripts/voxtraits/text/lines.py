"""A transcript's file as lines, with their times and speakers where its format has those."""

import html
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from voxtraits.audio.spans import Span
from voxtraits.corpus.formats import read_text
from voxtraits.corpus.turns import READERS, read_entries
from voxtraits.errors import InputError

PLAIN, SUBTITLES = (".txt", ".lab"), (".srt", ".vtt")
SUFFIXES = (*PLAIN, *SUBTITLES, ".textgrid", ".eaf")
MAX_MEGABYTES = 50

CLOCK = r"\d+:\d\d(?::\d\d)?(?:[.,-]\d+)?"
TIME = rf"[\[(#]?{CLOCK}(?: *(?:-->|-) *{CLOCK})?[\])#]?"
TIMES = re.compile(rf"^\s*{TIME}(?!\S)|#{CLOCK}#")
# Cues' numbers in subtitles that were saved as text, and CHAT's headers and dependent tiers.
NOT_SAID = re.compile(rf"^\d+\s*\n(?={CLOCK} -->)|^(%\w+:\t|@[A-Z]\w*(:\t|\s*$)).*(\n\t.*)*", re.M)
VOICE_TAG, TAG = re.compile(r"<v(?:\.\S+)?\s+([^>]+)>"), rf"</?[^\W\d][^<>]{{0,60}}>|<{CLOCK}>"
# What transcribers and subtitles add, such as [laughs] and <i>.
REMARK = re.compile(rf"\[[^\[\]]{{0,200}}\]|{TAG}|\{{\\an\d\}}")
# For the end of the last line that has only a start.
WORDS_A_SECOND = 2.5
# A tier with so few different texts, each used this often, only marks who speaks.
MAX_MARKS, MIN_USES = 4, 2


@dataclass
class Line:
    """`label` is empty where nothing says who speaks."""

    text: str
    label: str = ""
    span: Span | None = None


def read_lines(path: Path, stem: str, known: Collection[str]) -> list[Line]:
    """`known` are the participant's labels, in lower case. No message quotes the file."""
    suffix = path.suffix.lower()
    if suffix not in (*SUFFIXES, *READERS):
        raise InputError(f"{path.name} is no text, SRT, WebVTT, TextGrid or EAF file. Save it so.")
    if path.stat().st_size > MAX_MEGABYTES * 2**20:
        raise InputError(f"{path.name} is over the limit of {MAX_MEGABYTES} MB for a transcript.")
    if suffix in SUBTITLES:
        return _subtitles(path)
    if suffix not in PLAIN:
        return list(_tiers(path, stem, known))
    text = read_text(path)
    if text.startswith("{\\rtf") or "\0" in text:
        raise InputError(f"{path.name} is a document, and not plain text. Save it as that.")
    return plain_lines(text)


def plain_lines(text: str) -> list[Line]:
    """A time at the start of a line holds until the next one, if they are in order."""
    texts = NOT_SAID.sub("", "\n".join(text.splitlines())).splitlines()
    lines = [Line(own.strip()) for own in texts if own.strip()]
    starts = {
        n: _seconds(found[0]) for n, own in enumerate(lines) if (found := TIMES.match(own.text))
    }
    times = list(starts.values())
    if len(times) < 2 or times != sorted(times):
        return lines
    last = sum(len(line.text.split()) for line in lines[max(starts) :]) / WORDS_A_SECOND
    spans = dict(zip(starts, zip(times, [*times[1:], times[-1] + last], strict=True), strict=True))
    span = (0.0, times[0])
    for number, line in enumerate(lines):
        line.span = span = spans.get(number, span)
    return lines


def spoken(text: str) -> str:
    """The words alone, with single spaces."""
    plain = html.unescape(REMARK.sub(" ", TIMES.sub(" ", text)))
    return " ".join(unicodedata.normalize("NFC", plain).split())


def _seconds(time: str) -> float:
    whole = re.findall(r"\d+:\d\d(?::\d\d)?", time)[0].split(":")
    return float(sum(int(part) * 60**power for power, part in enumerate(reversed(whole))))


def _subtitles(path: Path) -> list[Line]:
    import webvtt

    text, lines = read_text(path).strip(), []
    try:
        kind = path.suffix.lower()[1:]
        cues = webvtt.WebVTT.from_buffer(text.splitlines(), kind, True).captions if text else []
    except Exception as error:  # The library raises unrelated types for a damaged file.
        raise InputError(f"{path.name} cannot be read as subtitles. Save it again.") from error
    for cue in cues:
        span = cue.start_time.in_milliseconds() / 1000, cue.end_time.in_milliseconds() / 1000
        for own in cue.lines:
            unnamed, *named = VOICE_TAG.split(own)
            for voice, words in zip(["", *named[::2]], [unnamed, *named[1::2]], strict=True):
                if (words := re.sub(TAG, "", words).strip()) or voice:
                    lines.append(Line(words, voice.strip(), span))
    if "><c>" in text:
        # YouTube's captions roll, so each line is in up to three cues.
        return [next(same) for _, same in groupby(lines, lambda line: line.text)]
    return lines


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
