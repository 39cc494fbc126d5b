"""Run an extractor over clips and their augmented copies, through the cache."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from threading import Lock
from typing import Any

import numpy as np

from voxtraits.audio.store import AudioStore
from voxtraits.config.audio import AugmentSizes
from voxtraits.features.base import Extractor
from voxtraits.fingerprint import code_digest, digest
from voxtraits.parallel import parallel_map
from voxtraits.registry import AUGMENT, EXTRACTORS, load


@dataclass
class Recipe:
    """An extractor's key in the registry, its arguments, and the version of what it runs."""

    kind: str
    options: dict[str, Any]
    version: str = ""

    @cached_property
    def extractor(self) -> Extractor:
        return load(EXTRACTORS[self.kind])(**self.options)


@dataclass
class Copies:
    method: str
    sizes: AugmentSizes
    seed: int


def copy_rng(seed: int, audio: str, copy: int) -> np.random.Generator:
    """Seeded by the clip's audio hash and the copy's number, never by order or shard."""
    return np.random.default_rng([seed, int(audio, 16), copy])


def extract(
    recipe: Recipe,
    store: AudioStore,
    clips: Sequence[str],
    *,
    copies: Copies | None = None,
    threads: int = 1,
) -> tuple[list[str], np.ndarray]:
    """Feature names, and a row for each audio hash or, with `copies`, for each copy of each.

    The extractor is not even loaded when the cache has everything.
    """
    version = digest(asdict(recipe), code_digest(EXTRACTORS[recipe.kind]))
    loading = Lock()
    variant = copies and (
        copies.method,
        copies.sizes.model_dump(exclude={"copies"}),
        copies.seed,
        code_digest(AUGMENT),
    )

    def row(job: tuple[str, int]) -> np.ndarray:
        def compute() -> bytes:
            with loading:
                extractor = recipe.extractor
            samples = store.load(job[0])
            if copies:
                augment, rng = load(AUGMENT), copy_rng(copies.seed, *job)
                samples = augment(samples, store.rate, copies.method, copies.sizes, rng)
            return extractor(samples, store.rate).astype("<f4").tobytes()

        return np.frombuffer(store.fetch("features", digest(job, variant, version), compute), "<f4")

    numbers = range(1, copies.sizes.copies + 1) if copies else [0]
    jobs = [(clip, number) for clip in clips for number in numbers]
    rows = parallel_map(row, jobs, threads=threads, title=recipe.kind)
    names = store.fetch("features", version, lambda: "\n".join(recipe.extractor.names).encode())
    columns = names.decode().split("\n")
    return columns, np.array(rows, np.float32).reshape(len(jobs), len(columns))
