"""Some recordings as the clips that a model scores, with their features."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from voxtraits.audio.store import AudioStore, Batch, Clip, Part
from voxtraits.corpus.recordings import Recording
from voxtraits.deploy.bundle import Bundle
from voxtraits.deploy.hearing import Hearing
from voxtraits.deploy.reading import Reading
from voxtraits.features.extract import extract_clips, extract_texts
from voxtraits.features.rows import Vectors
from voxtraits.text.passages import clip_passages


@dataclass
class Samples:
    """`clips` describes the rows of the `features`. `failed` has the other recordings' reasons."""

    clips: pd.DataFrame
    features: dict[str, Vectors]
    failed: dict[str, str]


def take_samples(
    bundle: Bundle,
    hearing: Hearing,
    reading: Reading | None,
    store: AudioStore,
    recordings: Sequence[Recording],
    threads: int,
) -> Samples:
    failed, passages = dict[str, str](), []
    if reading:
        speech = hearing.speech_of(store, [own for own in recordings if own.path], threads)
        table = reading.table(store, recordings, speech, threads)
        failed = _wordless(recordings, speech, table) | reading.given.lacking
    usable = [recording for recording in recordings if recording.id not in failed]
    batch, clips = hearing.clips(store, usable, threads) if bundle.hears else _whole(usable)
    used, why = {p.recording for c in batch.clips for p in c.parts}, dict(batch.excluded)
    failed |= {own.id: why[own.id] for own in usable if own.id not in used}
    if not batch.clips:
        return Samples(clips, {}, failed)
    if reading and bundle.manifest.text:
        pairs = [(clip.id, part.recording) for clip in batch.clips for part in clip.parts]
        passages = list(clip_passages(table, pairs).values())
        words = np.array([len(own.text.split()) for own in passages])
        clips["odd_words"] = words < bundle.manifest.text.fewest_words / 2
        clips["transcript"] = pd.factorize(pd.Series([own.text for own in passages]))[0]
    features = {
        name: extract_texts(recipe, None, passages, threads)
        if recipe.reads_text
        else extract_clips(recipe, store, batch, threads=threads, cached=False)
        for name, recipe in bundle.recipes.items()
    }
    return Samples(clips, features, failed)


def _wordless(
    recordings: Sequence[Recording], speech: Batch, table: pd.DataFrame
) -> dict[str, str]:
    heard, why = {clip.recording for clip in speech.clips}, dict(speech.excluded)
    unusable = {own.id: why[own.id] for own in recordings if own.path and own.id not in heard}
    return dict.fromkeys(table["clip"][table["words"] == 0], "has no words") | unusable


def _whole(recordings: Sequence[Recording]) -> tuple[Batch, pd.DataFrame]:
    """For a model of the words alone, a recording is one clip, and all weigh the same."""
    clips = [Clip(r.id, "", (r.speaker, ""), [Part(r.id, np.nan, np.nan)]) for r in recordings]
    table = pd.DataFrame([(r.id, r.speaker) for r in recordings], columns=["file", "speaker"])
    return Batch(clips), table.assign(start=np.nan, end=np.nan, seconds=1.0, share=1.0)
