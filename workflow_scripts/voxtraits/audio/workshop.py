"""What the chain's steps share: the stored audio, and a memory of what was done with it."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from voxtraits.audio.samples import Unusable, levelled
from voxtraits.audio.store import AudioStore, Clip, Part
from voxtraits.config.audio import Preprocess
from voxtraits.fingerprint import digest

# A clip, and a start and an end in seconds within it.
Excerpt = tuple[Clip, float, float]


@dataclass
class Workshop:
    """`version` changes with the code."""

    store: AudioStore
    settings: Preprocess
    version: str

    def remember(self, step: str, source: object, work: Callable[[], dict[str, Any]]) -> Any:
        """The result of the work, which is looked up if it was done before for the same source."""
        key = digest(source, self.store.rate, self.version)
        if entry := self.store.get(step, key):
            result = json.loads(entry)
            if all(map(self.store.has, _audio_of(result))):
                return _usable(result)
        try:
            entry = json.dumps(work()).encode()
        except Unusable as reason:
            entry = json.dumps({"unusable": str(reason)}).encode()
        self.store.put(step, key, entry)
        return _usable(json.loads(entry))

    def join(self, name: str, excerpts: Sequence[Excerpt], *, level: bool) -> Clip:
        """One clip from excerpts of others. All cutting and joining is done here."""
        rate = self.store.rate
        cuts = [(clip.audio, round(a * rate), round(b * rate)) for clip, a, b in excerpts]

        def work() -> dict[str, str]:
            loaded = {audio: self.store.load(audio) for audio in {cut[0] for cut in cuts}}
            samples = np.concatenate([loaded[audio][first:last] for audio, first, last in cuts])
            return {"audio": self.store.save(levelled(samples, rate) if level else samples)}

        parts = [part for clip, start, end in excerpts for part in clip.parts_between(start, end)]
        audio = self.remember("join", (cuts, level), work)["audio"]
        return Clip(name, audio, excerpts[0][0].conversation, parts)


def numbered(name: str, count: int) -> list[str]:
    """The ids of the clips that a recording or a clip is cut into."""
    return [name] if count == 1 else [f"{name}#{number + 1}" for number in range(count)]


def reason_for(parts: Sequence[Part], reason: str) -> str:
    return f"{reason} ({parts[0].start:.1f} to {parts[-1].end:.1f} s)"


def _usable(result: dict[str, Any]) -> dict[str, Any]:
    if "unusable" in result:
        raise Unusable(result["unusable"])
    return result


def _audio_of(result: dict[str, Any]) -> list[str]:
    """The stored audio that a remembered result refers to."""
    if "audio" in result:
        return [result["audio"]]
    return [audio for audio, _, _ in result.get("pieces", [])]
