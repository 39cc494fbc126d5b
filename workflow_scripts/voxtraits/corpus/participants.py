"""Which channel or turns are the speaker's, by the recordings' columns and the dataset's keys."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from voxtraits.audio.talk import MAIN_VOICE
from voxtraits.config.dataset import Source
from voxtraits.corpus.paths import without_suffix
from voxtraits.corpus.recordings import AUTO, Recording
from voxtraits.corpus.tables import MISSING, Table
from voxtraits.errors import Problems

CHANNEL_NAMES = {"left": 1, "l": 1, "right": 2, "r": 2}


def name_participants(
    rows: Iterable[tuple[int, Recording]],
    table: Table,
    source: Source,
    folder: Path,
    locate: Callable[[str], str],
    problems: Problems,
) -> Iterator[tuple[int, Recording]]:
    """A cell counts before the key."""
    channels = _channels(table, problems) if "file" in table else [None] * len(table.lines)
    labels = table.worded("participant") if source.turns else [""] * len(table.lines)
    for row, recording in rows:
        recording.channel = channels[row] or source.channel
        if source.turns:
            label = labels[row] or source.participant
            recording = with_turns(recording, source.turns, label, folder).located(locate)
        yield row, recording


def with_turns(
    recording: Recording, pattern: str | Path, participant: str | None, folder: Path
) -> Recording:
    """In a file of turns, the participant's label is by default the speaker's id."""
    if pattern == AUTO:
        return replace(recording, turns=AUTO, participant=participant or MAIN_VOICE)
    path, label = fill_pattern(pattern, recording), participant or recording.speaker
    return replace(recording, turns=os.path.relpath(path, folder), participant=label)


def fill_pattern(pattern: str | Path, recording: Recording) -> str:
    """The name of a file that belongs to a recording. Without audio, its id stands for its file."""
    fields = {
        "stem": recording.stem or recording.id,
        "file": without_suffix(recording.file) or recording.id,
        "clip": recording.clip or recording.id,
        "speaker": recording.speaker,
        "session": recording.session,
    }
    return re.sub(r"\{(\w+)\}", lambda field: fields.get(field[1].lower(), field[0]), str(pattern))


def _channels(table: Table, problems: Problems) -> list[int | None]:
    """A column without any number or side is about something else, such as a broadcaster."""
    cells = ["" if cell.lower() in MISSING else cell.lower() for cell in table.worded("channel")]
    numbers = [
        int(float(cell)) if re.fullmatch(r"\d+(\.0)?", cell) else CHANNEL_NAMES.get(cell)
        for cell in cells
    ]
    if any(number is not None for number in numbers):
        problems += [
            f"{table.where(row)}: the channel is '{cell}'. Count the channels from 1, or rename "
            "the column if it means something else."
            for row, (cell, number) in enumerate(zip(cells, numbers, strict=True))
            if cell and not number
        ]
    return numbers
