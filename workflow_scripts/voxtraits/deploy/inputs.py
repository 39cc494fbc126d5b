"""The files that `predict` is given, as recordings."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from voxtraits.corpus.folder_reader import compile_pattern, pattern_depth
from voxtraits.corpus.participants import with_turns
from voxtraits.corpus.paths import Locator, find_audio, find_files, readable
from voxtraits.corpus.recordings import AUTO, Recording
from voxtraits.errors import InputError
from voxtraits.text.lines import SUFFIXES

Audio = str | Path | Iterable[str | Path]


@dataclass
class Participant:
    """What says who the participant is, as the keys of a dataset do."""

    channel: int | None
    turns: str | Path | None
    label: str | None

    def __post_init__(self) -> None:
        if self.channel is not None and not (isinstance(self.channel, int) and self.channel > 0):
            raise InputError(f"The channel is {self.channel!r}. Give its number, counted from 1.")
        if str(self.turns).lower() == AUTO:
            self.turns = AUTO


def list_inputs(
    audio: Audio, pattern: str | None, who: Participant, *, takes_text: bool
) -> Iterator[Recording]:
    """A speaker is by default the name of the file's folder.

    Where it `takes_text`, a file may be a transcript, and so has no `path` of audio.
    """
    files: list[Path] = []
    for path in map(Path, [audio] if isinstance(audio, str | Path) else audio):
        files += (
            [path / file for file in _find(path, takes_text)] if os.path.isdir(path) else [path]
        )
    if not files:
        raise InputError("There is no audio to score. Name files, or folders that hold some.")
    ending, locate = pattern or "{speaker}/*", Locator(Path())
    expression, depth = compile_pattern(ending), pattern_depth(ending)
    for file in dict.fromkeys(files):
        full = os.path.abspath(file)
        match = expression.fullmatch("/".join(readable(full).split("/")[-depth:]))
        if pattern and not (match and "speaker" in expression.groupindex):
            raise InputError(f"The pattern '{pattern}' finds no {{speaker}} in {file}.")
        name, fields = readable(str(file)), match.groupdict() if match else {}
        recording = Recording(name, fields.get("speaker", ""), name, channel=who.channel)
        recording.session = fields.get("session", "")
        if who.turns:
            label = None if who.label is None else str(who.label)
            recording = with_turns(recording, who.turns, label, Path()).located(locate)
        recording.path = "" if takes_text and name.lower().endswith(SUFFIXES) else full
        yield recording


def by_itself(recording: Recording, *, by_folder: bool) -> Recording:
    """Each file is a conversation of its own, so that no other file can change its result.

    `by_folder`, two folders of one name are two speakers.
    """
    speaker = os.path.dirname(recording.file) or "." if by_folder else recording.speaker
    return replace(recording, speaker=speaker, session=recording.id)


def _find(folder: Path, takes_text: bool) -> list[str]:
    texts = (file for file in find_files(folder) if file.lower().endswith(SUFFIXES))
    return find_audio(folder) or (list(texts) if takes_text else [])
