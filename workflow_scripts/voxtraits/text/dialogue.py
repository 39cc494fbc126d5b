"""Who says each line of a transcript, by the labels that people and programs type into it."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from voxtraits.errors import InputError
from voxtraits.text.lines import TIME, Line

# Labels that need no setting. The short ones count only before a colon.
PARTICIPANT = {"participant", "interviewee", "respondent", "par"}
INTERVIEWER = {"interviewer", "interviewerin", "experimenter", "researcher", "moderator", "inv"}
SHORT_INTERVIEWER = {"i", "int", "q"}
# Before a colon, these start a line of prose, or at the top one about the transcript.
PROSE = {"first", "second", "third", "finally", "ps", "p.s.", "note", "example", "so", "like"}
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
MAX_HEADING_WORDS, MAX_SPEAKERS = 4, 10

_START = rf"(?:\d+[\t.)]\s*)?(?:>>\s*|- )?(?:{TIME}\s*)?"
_NAME = r"(?P<name>\w[\w.'-]*(?:,? [\w.'-]+){0,3}?)(?: \([^()]{1,30}\))?"
# As in "Anna: words" and "[00:01] *PAR: words" or, with the words below, "Speaker 1  0:03".
CLEAR_FORMS = [
    re.compile(rf"(?:- )?[\[*]*{_NAME}\]?\s+{TIME}:?$"),
    re.compile(rf"{_START}[\[*]*{_NAME}[\]*]*\s*(?:{TIME}\s*)?(?!(?<=\d):\d|://)[:\uff1a]\**\s*"),
    re.compile(rf"{TIME}\s+{_NAME}(?<=\d)$"),
    re.compile(rf"(?:{TIME}\s*)?(?!\d+\t){_NAME}\t\s*"),
]
# As in "[Anna] words", "Anna - words" and a name alone, which remarks and prose look like too.
VAGUE_FORMS = [
    re.compile(rf"{_START}\[{_NAME}\]\s*"),
    re.compile(rf"{_START}\**{_NAME}\**(?:\s[-\u2013\u2014]\s+|$)"),
]


@dataclass
class _Start:
    """A line that could start with a label: the `name` as typed, and the `rest` of the line."""

    name: str
    rest: str
    is_clear: bool

    @property
    def label(self) -> str:
        return self.name.casefold()


def attributed(lines: list[Line], known: Collection[str]) -> list[Line]:
    """With each line's label in lower case. `known` are the participant's.

    A line without a label goes on with the speaker before, and any above the first label go.
    """
    lines = list(_turns(lines, known))
    starts = [None if line.label else _start(line.text) for line in lines]
    top = _heading_lines(starts, known)
    lines, starts = lines[top:], starts[top:]
    clear = [start if start and start.is_clear else None for start in starts]
    if names := _clear_names(clear, known):
        starts = clear
    else:
        names = _vague_names(starts, known)
    label, result = "", []
    has_labels = bool(names) or any(line.label for line in lines)
    for line, start in zip(lines, starts, strict=True):
        own = Line(start.rest, start.label, line.span) if start and start.label in names else line
        if (label := own.label.casefold() or label) or not has_labels:
            result.append(replace(own, label=label))
    return result


def participants_label(labels: set[str], named: str, known: Collection[str]) -> str | None:
    """None where there is nobody else to choose from. `named` is the label that the user gave."""
    by_role = [label for label in labels if _role(label) in PARTICIPANT]
    own = [label for label in labels if label.partition(" (")[0] in known]
    for found in (labels & {named} - {""}, own, by_role):
        if len(found) == 1:
            return next(iter(found))
    if len(labels) > 1 or any(_role(own) in INTERVIEWER | SHORT_INTERVIEWER for own in labels):
        raise InputError(
            "none of its speakers is named as the participant. Give their label under "
            "'participant'."
        )
    return None


def _turns(lines: list[Line], known: Collection[str]) -> Iterator[Line]:
    """Several may be on one line."""
    labels = {*PARTICIPANT, *INTERVIEWER}
    starts = [start for line in lines if (start := _start(line.text)) and start.is_clear]
    if any(_is_sure(start, known) for start in starts):
        often = Counter(start.label for start in starts if _is_titled(start.name))
        labels |= {*known, *SHORT_INTERVIEWER, *dict(often.most_common(MAX_SPEAKERS))} - PROSE
    choices = "|".join(map(re.escape, sorted(labels)))
    turn = re.compile(rf"\s(?=(?i:{choices}):\s)(?![a-z])")
    for line in lines:
        start = _start(line.text)
        rest = start.rest if start and start.is_clear else line.text
        first, *more = turn.split(rest)
        yield replace(line, text=line.text[: len(line.text) - len(rest)] + first)
        yield from (Line(own, span=line.span) for own in more)


def _start(text: str) -> _Start | None:
    for form in (*CLEAR_FORMS, *VAGUE_FORMS):
        if found := form.match(text):
            return _Start(found["name"], text[found.end() :], form in CLEAR_FORMS)
    return None


def _heading_lines(starts: list[_Start | None], known: Collection[str]) -> int:
    """How many at the top are like "Date: 1 May" or "Participant: P07"."""
    counts = Counter(start.label for start in starts if start)
    for number, start in enumerate(starts[:-1]):
        if not (start and start.is_clear and len(start.rest.split()) <= MAX_HEADING_WORDS):
            return number
        is_name = _is_titled(start.rest) and not re.search("[.?!]", start.rest)
        is_once = counts[start.label] == 1 or start.rest.casefold() in known
        is_role = start.label in INTERVIEWER or (start.label in PARTICIPANT and is_once)
        if not (start.label in HEADINGS or (is_role and (is_name or start.rest in known))):
            return number
    return max(len(starts) - 1, 0)


def _clear_names(starts: list[_Start | None], known: Collection[str]) -> set[str]:
    """The labels that are speakers'. None, where the colons are those of prose."""
    found = [start for start in starts if start and start.label not in PROSE]
    sure = {start.label for start in found if _is_sure(start, known)}
    titled = [start.label for start in found if _is_titled(start.name)]
    recurring = _recurring(found)
    is_regular = len(titled) > 1 and 2 * len(titled) >= len(starts)
    has_first = bool(found) and found[0] is starts[0]
    opens = has_first and (found[0].label in recurring or len(titled) > 1)
    return (
        sure | {*titled} | recurring if sure or is_regular or opens or len(recurring) > 1 else set()
    )


def _vague_names(starts: list[_Start | None], known: Collection[str]) -> set[str]:
    """Only beside a label that is surely one."""
    found = [start for start in starts if start and not start.is_clear]
    sure = {start.label for start in found if _is_sure(start, known)}
    return sure and sure | _recurring([start for start in found if _is_titled(start.name)])


def _recurring(starts: list[_Start]) -> set[str]:
    return {label for label, count in Counter(own.label for own in starts).items() if count > 1}


def _is_sure(start: _Start, known: Collection[str]) -> bool:
    role = _role(start.label) if _is_titled(start.name) or start.label.isalpha() else ""
    is_short = start.is_clear and start.label in SHORT_INTERVIEWER
    is_numbered = re.fullmatch(r"speaker[ _]?\d+", start.label)
    return bool(
        start.label in known or role in PARTICIPANT | INTERVIEWER or is_short or is_numbered
    )


def _role(label: str) -> str:
    """The first word, as of "Interviewer 2"."""
    return re.split(r"[\W\d_]", label)[0]


def _is_titled(text: str) -> bool:
    return bool(text) and not any(map(str.islower, text.split()))
