"""Extract one feature set for one shard."""

from pathlib import Path

import numpy as np

from voxtraits.audio.store import AudioStore, Batch
from voxtraits.features.extract import Copies, Recipe, extract
from voxtraits.memory import require_memory
from voxtraits.steps.files import read_json


def extract_shard(
    rate: int,
    copies: Copies | None,
    shards: int,
    threads: int,
    tag: Path,
    recipe: Path,
    batch: Path,
    features: Path,
) -> None:
    store, clips = AudioStore(tag.parent, rate), read_json(batch, Batch).clips
    method, count = read_json(recipe, Recipe), copies.sizes.copies if copies else 1
    if copies:
        values = shards * len(clips) * count * len(extract(method, store, [])[0])
        require_memory(16 * values, "Training on these copies", "augment.copies")
    names, x = extract(
        method, store, [clip.audio for clip in clips], copies=copies, threads=threads
    )
    np.savez(
        features, clips=np.array([clip.id for clip in clips], str).repeat(count), names=names, x=x
    )
