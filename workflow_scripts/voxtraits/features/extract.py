"""Run an extractor over clips, their augmented copies or their words, through the cache."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from threading import Lock
from typing import TYPE_CHECKING

import numpy as np

from voxtraits.audio.store import AudioStore, Batch
from voxtraits.cache import Cache
from voxtraits.errors import InputError
from voxtraits.features.base import NOT_FEATURES, TalkExtractor, TextExtractor
from voxtraits.fingerprint import digest
from voxtraits.memory import require_memory
from voxtraits.parallel import parallel_map

if TYPE_CHECKING:
    from voxtraits.audio.copies import Copies
    from voxtraits.features.recipe import Recipe
    from voxtraits.text.passages import Passage

# An interrupted job keeps what it has done, in steps of so many.
TEXTS_AT_ONCE = 2000


@dataclass
class Vectors:
    """A row for each clip or, with copies, for each copy of each clip."""

    names: list[str]
    x: np.ndarray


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
    """`clips` are audio hashes, and one of so many `shards` that must fit in memory together.

    The extractor is not even made when the cache has everything.
    """
    version, loading = (recipe.key if cached else ""), Lock()
    variant = copies.key if copies else None

    def fetch(key: str, compute: Callable[[], bytes]) -> bytes:
        return store.fetch("features", key, compute) if cached else compute()

    names = fetch(version, lambda: _listed(recipe)).decode().split("\n")

    def row(job: tuple[str, int]) -> np.ndarray:
        audio, number = job

        def compute() -> bytes:
            with loading:
                extractor = recipe.extractor
            samples = copies.make(store, audio, number) if copies else store.load(audio)
            try:
                values = extractor(samples, store.rate)
            except Exception as error:
                seconds = len(samples) / store.rate
                error.add_note(f"The clip has {seconds:.2f} s, and the `audio` {audio}.")
                raise
            return _checked(recipe, values, len(names)).tobytes()

        return np.frombuffer(fetch(digest(job, variant, version), compute), "<f4")

    numbers = range(1, copies.sizes.copies + 1) if copies else [0]
    jobs = [(clip, number) for clip in clips for number in numbers]
    if copies:
        values = shards * len(jobs) * len(names)
        require_memory(16 * values, "Training on these copies", "augment.copies")
    rows = parallel_map(row, jobs, threads=threads, title=recipe.plugin.name)
    return Vectors(names, np.array(rows, np.float32).reshape(len(jobs), len(names)))


def extract_texts(
    recipe: "Recipe",
    cache: Cache | None,
    passages: Sequence["Passage"],
    threads: int = 1,
) -> Vectors:
    """Each different passage is read once. One without words has only missing values."""
    kind = recipe.declared
    assert issubclass(kind, TextExtractor)
    version = recipe.key if cache else ""
    listed = cache.fetch("features", version, lambda: _listed(recipe)) if cache else _listed(recipe)
    names, keys = listed.decode().split("\n"), [digest(kind.reads(p), version) for p in passages]
    distinct = {key: own for key, own in zip(keys, passages, strict=True) if own.text}
    rows = {key: cache and cache.get("features", key) for key in distinct}
    missing = [key for key, row in rows.items() if not row]
    for first in range(0, len(missing), TEXTS_AT_ONCE):
        some, extractor = missing[first : first + TEXTS_AT_ONCE], recipe.extractor
        assert isinstance(extractor, TextExtractor)
        found = extractor.of_passages([distinct[key] for key in some], threads)
        for key, values in zip(some, found, strict=True):
            rows[key] = row = _checked(recipe, values, len(names)).tobytes()
            if cache:
                cache.put("features", key, row)
    x = np.full((len(keys), len(names)), np.nan, np.float32)
    for number, key in enumerate(keys):
        if stored := rows.get(key):
            x[number] = np.frombuffer(stored, "<f4")
    return Vectors(names, x)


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


def _listed(recipe: "Recipe") -> bytes:
    """Its names, a line each."""
    names = [" ".join(str(name).splitlines()) for name in getattr(recipe.extractor, "names", [])]
    if not names or len(set(names)) < len(names) or {n.lower() for n in names} & set(NOT_FEATURES):
        raise InputError(
            f"The feature set '{recipe.plugin.name}' needs `names`: a different one for each of "
            f"its values, and none of {', '.join(NOT_FEATURES)}."
        )
    return "\n".join(names).encode()


def _checked(recipe: "Recipe", values: np.ndarray, width: int) -> np.ndarray:
    """An infinite value, such as the logarithm of silence, counts as missing."""
    row = np.asarray(values, "<f4").ravel()
    if len(row) != width:
        raise InputError(
            f"The feature set '{recipe.plugin.name}' has {width} names, but gave {len(row)} values "
            "for a clip. Give NaN for a value that is missing."
        )
    return np.where(np.isinf(row), np.float32("nan"), row)
