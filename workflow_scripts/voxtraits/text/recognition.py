"""Speech recognition over many recordings, through the cache."""

import json
from collections.abc import Iterator, Sequence
from functools import cache
from threading import Lock
from typing import TYPE_CHECKING

import numpy as np
import soxr

from voxtraits.audio import detector
from voxtraits.audio.chain import grouped
from voxtraits.audio.spans import padded
from voxtraits.audio.store import AudioStore, Batch
from voxtraits.config.text import RecognizerSettings
from voxtraits.features.pretrained import RECOGNIZER, locate
from voxtraits.fingerprint import code_stamp, digest
from voxtraits.parallel import parallel_map
from voxtraits.text.lines import spoken
from voxtraits.text.passages import Passage

if TYPE_CHECKING:
    from voxtraits.text.recognizer import Recognizer

# The detector can miss a soft start or end.
MARGIN_SECONDS = 0.5


def pinned(settings: RecognizerSettings) -> RecognizerSettings:
    """With the commit of its weights, which are downloaded if need be."""
    revision = locate(settings.model, settings.revision, RECOGNIZER)[1]
    return settings.model_copy(update={"revision": revision})


def recognize(
    settings: RecognizerSettings,
    store: AudioStore,
    batch: Batch,
    skipped: set[str],
    language: str | None,
    threads: int,
) -> dict[str, Passage]:
    """By recording, for a batch after the step `select`. The `settings` must be pinned."""
    version, loading = (settings.revision, language, code_stamp(__name__).key), Lock()

    @cache
    def recognizer() -> "Recognizer":
        # Its libraries take seconds to import, and the cache may have everything.
        from voxtraits.text.recognizer import Recognizer

        return Recognizer(settings.model, settings.revision, threads)

    def passage(audio: list[str]) -> Passage:
        def compute() -> bytes:
            with loading:
                loaded = recognizer()
            text, found = loaded.transcribe(_speech(store, audio), language)
            return json.dumps([spoken(text), found]).encode()

        return Passage(*json.loads(store.fetch("transcripts", digest(audio, version), compute)))

    clips = grouped([c for c in batch.clips if c.recording not in skipped], lambda c: c.recording)
    audio = [[clip.audio for clip in own] for own in clips.values()]
    passages = parallel_map(passage, audio, threads=threads, title="recognition")
    return dict(zip(clips, passages, strict=True))


def _speech(store: AudioStore, audio: Sequence[str]) -> Iterator[np.ndarray]:
    """Whisper makes up words for silence and noise, so it hears only what the detector finds."""
    rate = detector.RATE
    for samples in map(store.load, audio):
        resampled = samples if store.rate == rate else soxr.resample(samples, store.rate, rate)
        found = [(own.start, own.end) for own in detector.find_speech(resampled, 0)]
        for start, end in padded(found, MARGIN_SECONDS):
            yield resampled[max(round(start * rate), 0) : round(end * rate)]
