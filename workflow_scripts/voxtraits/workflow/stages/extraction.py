"""Extract one feature set for one shard's clips, or for their copies."""

import numpy as np

from voxtraits.audio.copies import Copies
from voxtraits.features.extract import extract_clips
from voxtraits.features.recipe import Recipe
from voxtraits.names import FeatureName
from voxtraits.workflow import layout
from voxtraits.workflow.job import Job
from voxtraits.workflow.stages._json import pinned
from voxtraits.workflow.stages._sound import Sound


def extract(job: Job, recipe: Recipe, copies: Copies | None, sound: Sound, shards: int) -> None:
    batch = sound.batch(job, int(job["shard"]), decoded=recipe.measures_talk)
    vectors = extract_clips(
        pinned(job, FeatureName.parse(job["part"]).parts[0], recipe),
        sound.store,
        batch,
        copies=copies,
        threads=job.threads,
        shards=shards,
    )
    each = copies.sizes.copies if copies else 1
    ids = np.array([clip.id for clip in batch.clips], str).repeat(each)
    np.savez(job.output(layout.SHARD), clips=ids, **vars(vectors))
