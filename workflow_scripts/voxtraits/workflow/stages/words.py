"""Extract one feature set from the clips' words."""

from pathlib import Path

import numpy as np

from voxtraits.cache import Cache
from voxtraits.csvfile import read_csv
from voxtraits.features.extract import extract_texts
from voxtraits.features.recipe import Recipe
from voxtraits.text.passages import clip_passages
from voxtraits.workflow import layout
from voxtraits.workflow.job import Job
from voxtraits.workflow.stages._json import pinned


def extract(job: Job, recipe: Recipe) -> None:
    table = read_csv(job.input(layout.TRANSCRIPTS), as_text=["text", "language"])
    parts = read_csv(job.input(layout.SOURCES))[["clip", "recording"]]
    passages = clip_passages(table, parts.to_numpy())
    recipe, cache = pinned(job, job["part"], recipe), Cache(Path(layout.CACHE))
    vectors = extract_texts(recipe, cache, list(passages.values()), job.threads)
    ids = np.array(list(passages), str)
    np.savez(job.output(layout.SHARD), clips=ids, **vars(vectors))
