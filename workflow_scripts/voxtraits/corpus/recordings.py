"""Recordings, and the ratings of each."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

RECORDINGS_PER_SHARD = 400
BYTES_PER_SHARD = 2**30
MAX_SHARDS = 256
AUTO = "auto"


@dataclass(slots=True)
class Recording:
    """A file or a segment of one. `path` is empty in a corpus of feature tables.

    `clip` is the id that the user gave it, if any. Where others speak in it too, the speaker has a
    `channel`, or is the `participant` of some `turns`. Those are ``auto``, or a file that is named
    from the same folder as `file` and lies at `turns_path`.
    """

    id: str
    speaker: str
    file: str = ""
    path: str = ""
    session: str = ""
    start: float | None = None
    end: float | None = None
    clip: str = ""
    channel: int | None = None
    turns: str = ""
    turns_path: str = ""
    participant: str = ""

    @property
    def side(self) -> tuple[int | None, str]:
        """What tells it from another person's part in the same file."""
        return self.channel, self.participant.casefold()

    @property
    def stem(self) -> str:
        return PurePosixPath(self.file).stem

    def located(self, locate: Callable[[str], str]) -> "Recording":
        """With the paths of its files. They are not stored, as they change when a study moves."""
        turns = "" if self.turns == AUTO else self.turns
        return replace(self, path=locate(self.file), turns_path=locate(turns))

    def unlocated(self) -> "Recording":
        return replace(self, path="", turns_path="")


@dataclass
class Ratings:
    """One trait's scores: for each recording that has any, a score by rater.

    Where the column holds `classes`, a score is a position among those. `alpha` is Cronbach's,
    where the scores come from a questionnaire's items. `question` asks about what looks odd.
    """

    scores: dict[str, dict[str, float]]
    by_speaker: bool = False
    mapping: str = ""
    classes: list[str] = field(default_factory=list)
    alpha: float | None = None
    question: str = ""


@dataclass
class Annotations:
    """`notes` say how the tables were taken, and `items` are the questionnaire's columns."""

    traits: dict[str, Ratings] = field(default_factory=dict)
    columns: dict[str, dict[str, str | float]] = field(default_factory=dict)
    unmatched: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    items: list[str] = field(default_factory=list)

    @property
    def questions(self) -> list[str]:
        return list(dict.fromkeys(r.question for r in self.traits.values() if r.question))


def count_shards(recordings: Sequence[Recording], total_bytes: int) -> int:
    """An even number, known before any audio is read."""
    wanted = max(len(recordings) / RECORDINGS_PER_SHARD, total_bytes / BYTES_PER_SHARD)
    return min(2 * math.ceil(wanted / 2), MAX_SHARDS)


def assign_shards(recordings: Sequence[Recording], shards: int) -> list[list[int]]:
    """Spread the recordings' positions evenly, keeping each conversation whole and in order."""
    conversations = defaultdict(list)
    for position, recording in enumerate(recordings):
        conversations[recording.speaker, recording.session].append(position)
    result: list[list[int]] = [[] for _ in range(shards)]
    for conversation in sorted(conversations.values(), key=len, reverse=True):
        min(result, key=len).extend(conversation)
    return result
