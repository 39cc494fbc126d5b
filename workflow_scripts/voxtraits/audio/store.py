"""Clips and where their audio is kept."""

import hashlib
import io
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import soundfile

from voxtraits.audio.talk import Talk
from voxtraits.cache import Cache


@dataclass
class Part:
    """A stretch of a recording, in seconds from the start of its file."""

    recording: str
    start: float
    end: float


@dataclass
class Clip:
    """`audio` is the hash of the samples, under which the store keeps them."""

    id: str
    audio: str
    conversation: tuple[str, str]
    parts: list[Part]

    @property
    def recording(self) -> str:
        """The first, in a clip that is joined from several."""
        return self.parts[0].recording

    @property
    def seconds(self) -> float:
        return sum(part.end - part.start for part in self.parts)

    def parts_between(self, start: float, end: float) -> list[Part]:
        """Where a stretch of the clip comes from, given its times in the clip."""
        found = []
        for part in self.parts:
            length = part.end - part.start
            first, last = max(start, 0), min(end, length)
            if last - first > 1e-6:
                found.append(Part(part.recording, part.start + first, part.start + last))
            start, end = start - length, end - length
        return found


@dataclass
class Batch:
    """What passes from step to step. All but the clips are by recording."""

    clips: list[Clip] = field(default_factory=list)
    excluded: list[tuple[str, str]] = field(default_factory=list)
    properties: dict[str, dict[str, float | str]] = field(default_factory=dict)
    talk: dict[str, Talk] = field(default_factory=dict)


class AudioStore(Cache):
    """Mono audio at one rate, as WAV files named by their content."""

    def __init__(self, folder: Path, rate: int) -> None:
        super().__init__(folder)
        self.rate = rate

    def file(self, audio: str) -> Path:
        return self.path("audio", f"{audio}.wav")

    def save(self, samples: np.ndarray) -> str:
        samples = np.ascontiguousarray(samples, dtype=np.float32)
        audio = self._hash(samples)
        if not self.has(audio):
            content = io.BytesIO()
            soundfile.write(content, samples, self.rate, "FLOAT", format="WAV")
            self.write(self.file(audio), content.getvalue())
        return audio

    def load(self, audio: str) -> np.ndarray:
        return soundfile.read(self.file(audio), dtype="float32")[0]

    def has(self, audio: str) -> bool:
        """Whether the file is there and whole."""
        try:
            return self._hash(self.load(audio)) == audio
        except soundfile.SoundFileError:
            return False

    def _hash(self, samples: np.ndarray) -> str:
        return hashlib.sha256(str(self.rate).encode() + samples.tobytes()).hexdigest()[:32]
