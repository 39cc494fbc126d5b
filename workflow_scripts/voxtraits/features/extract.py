"""Run an extractor over clips, their augmented copies or their words, through the cache."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from voxtraits.audio.store import AudioStore, Batch
from voxtraits.cache import Cache
from voxtraits.features.base import Extractor, TalkExtractor, TextExtractor
from voxtraits.features.rows import Rows, Vectors
from voxtraits.fingerprint import digest
from voxtraits.memory import require_memory
from voxtraits.parallel import parallel_map

if TYPE_CHECKING:
    from voxtraits.audio.copies import Copies
    from voxtraits.features.recipe import Recipe
    from voxtraits.text.passages import Passage

# An interrupted job keeps what it has done, in steps of so many.
TEXTS_AT_ONCE = 2000


def extract_clips(
    recipe: "Recipe",
    store: AudioStore,
    batch: Batch,
    *,
    copies: "Copies | None" = None,
    threads: int = 1,
    cached: bool = True,
    shards: int = 1,
) -> Vectors:
    """For the clips of a batch. The options are those of `extract_vectors`."""
    if recipe.measures_talk:
        vectors = _of_recordings(recipe, store, batch, threads)
        return Vectors(vectors.names, vectors.x.repeat(copies.sizes.copies if copies else 1, 0))
    audio = [clip.audio for clip in batch.clips]
    return extract_vectors(
        recipe, store, audio, copies=copies, threads=threads, cached=cached, shards=shards
    )


def extract_vectors(
    recipe: "Recipe",
    store: AudioStore,
    clips: Sequence[str],
    *,
    copies: "Copies | None" = None,
    threads: int = 1,
    cached: bool = True,
    shards: int = 1,
) -> Vectors:
    """`clips` are audio hashes, and one of so many `shards` that must fit in memory together."""
    rows, variant = Rows(recipe, store if cached else None), copies.key if copies else None
    numbers = range(1, copies.sizes.copies + 1) if copies else [0]
    jobs = [(clip, number) for clip in clips for number in numbers]
    if copies:
        values = shards * len(jobs) * len(rows.names)
        require_memory(16 * values, "Training on these copies", "augment.copies")
    keys = [rows.key(job, variant) for job in jobs]
    by_key = dict(zip(keys, jobs, strict=True))

    def compute(some: list[str]) -> None:
        own = [by_key[key] for key in some]
        sounds = [copies.make(store, *job) if copies else store.load(job[0]) for job in own]
        try:
            found = _measure(recipe.extractor, sounds, store.rate)
        except Exception as error:
            for samples, (audio, _) in zip(sounds, own, strict=True):
                seconds = len(samples) / store.rate
                error.add_note(f"The clip has {seconds:.2f} s, and the `audio` {audio}.")
            raise
        rows.add(some, found)

    if missing := rows.missing(keys):
        batches = _in_steps(missing, getattr(recipe.extractor, "clips_at_once", 1))
        parallel_map(compute, batches, threads=threads, title=recipe.plugin.name)
    return rows.vectors(keys)


def extract_texts(
    recipe: "Recipe",
    cache: Cache | None,
    passages: Sequence["Passage"],
    threads: int = 1,
) -> Vectors:
    """Each different passage is read once. One without words has only missing values."""
    kind = recipe.declared
    assert issubclass(kind, TextExtractor)
    rows = Rows(recipe, cache)
    keys = [rows.key(kind.reads(passage)) for passage in passages]
    by_key = {key: own for key, own in zip(keys, passages, strict=True) if own.text}
    for some in _in_steps(rows.missing(by_key), TEXTS_AT_ONCE):
        assert isinstance(recipe.extractor, TextExtractor)
        rows.add(some, recipe.extractor.of_passages([by_key[key] for key in some], threads))
    return rows.vectors(keys)


def _of_recordings(recipe: "Recipe", store: AudioStore, batch: Batch, threads: int) -> Vectors:
    """A clip that is joined from several recordings gets their mean, by its time from each."""
    extractor = recipe.extractor
    assert isinstance(extractor, TalkExtractor)

    def row(name: str) -> np.ndarray:
        talk = batch.talk[name]

        def compute() -> bytes:
            return extractor.of_talk(talk, store.load, store.rate).astype("<f4").tobytes()

        return np.frombuffer(store.fetch("features", digest(talk, recipe.key), compute), "<f4")

    names = list(dict.fromkeys(part.recording for clip in batch.clips for part in clip.parts))
    rows = parallel_map(row, names, threads=threads, title=recipe.plugin.name)
    values = dict(zip(names, rows, strict=True))
    x = np.empty((len(batch.clips), len(extractor.names)), np.float32)
    for number, clip in enumerate(batch.clips):
        known = np.ma.masked_invalid([values[part.recording] for part in clip.parts])
        seconds = [part.end - part.start for part in clip.parts]
        x[number] = np.ma.filled(np.ma.average(known, axis=0, weights=seconds), np.nan)
    return Vectors(extractor.names, x)


def _measure(extractor: Extractor, sounds: list[np.ndarray], rate: int) -> list[np.ndarray]:
    """A plug-in need not be of our class."""
    return extractor.of_clips(sounds, rate) if sounds[1:] else [extractor(sounds[0], rate)]


def _in_steps(keys: list[str], size: int) -> list[list[str]]:
    return [keys[first : first + size] for first in range(0, len(keys), size)]
