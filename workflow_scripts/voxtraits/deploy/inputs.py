"""The files that `predict` is given, as recordings."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from voxtraits.corpus.folder_reader import compile_pattern, pattern_depth
from voxtraits.corpus.participants import with_turns
from voxtraits.corpus.paths import Locator, find_audio, readable
from voxtraits.corpus.recordings import AUTO, Recording
from voxtraits.errors import InputError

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
        if self.label is not None and not self.turns:
            raise InputError("The participant is a label in the turns. Name those too.")
        if str(self.turns).lower() == AUTO:
            self.turns = AUTO


def list_inputs(audio: Audio, pattern: str | None, who: Participant) -> Iterator[Recording]:
    """Each file is a conversation of its own, so that no other file can change its result."""
    files: list[Path] = []
    for path in map(Path, [audio] if isinstance(audio, str | Path) else audio):
        files += [path / file for file in find_audio(path)] if path.is_dir() else [path]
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
        if who.turns:
            recording.session = fields.get("session", "")
            label = None if who.label is None else str(who.label)
            recording = with_turns(recording, who.turns, label, Path()).located(locate)
        recording.path, recording.session = full, full
        if not pattern:
            recording.speaker = os.path.dirname(name) or "."
        yield recording
