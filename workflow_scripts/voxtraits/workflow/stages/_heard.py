"""The recordings' signatures, by which a transfer finds audio that both corpora have."""

from dataclasses import replace
from pathlib import Path

from voxtraits.audio.twins import Heard
from voxtraits.corpus.paths import Locator
from voxtraits.workflow.stages._json import read_json, write_json


def write_sounds(path: Path, sounds: list[Heard]) -> None:
    """Without the files' paths, which change when the study moves."""
    write_json(path, [replace(s, recording=s.recording.unlocated()) for s in sounds])


def read_sounds(path: Path, folder: Path) -> list[Heard]:
    sounds, locate = read_json(path, list[Heard]), Locator(folder)
    for sound in sounds:
        sound.recording.path = locate(sound.recording.file)
    return sounds
