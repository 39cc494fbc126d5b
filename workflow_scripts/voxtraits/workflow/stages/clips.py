"""Gather the shards into the list of clips, and label those."""

from pathlib import Path

import pandas as pd

from voxtraits.audio.store import Batch
from voxtraits.config.dataset import Dataset
from voxtraits.config.learning import Evaluation
from voxtraits.corpus.inventory import check_losses, take_inventory
from voxtraits.corpus.labelled import label_clips
from voxtraits.corpus.recordings import Annotations
from voxtraits.csvfile import read_csv, write_csv
from voxtraits.features.leaks import check_no_trait, unfit_rows
from voxtraits.features.table import by_clip
from voxtraits.workflow import layout
from voxtraits.workflow.job import Job
from voxtraits.workflow.stages._heard import write_sounds
from voxtraits.workflow.stages._json import Shards, read_json
from voxtraits.workflow.stages._tables import read_array


def gather(
    job: Job,
    folder: Path,
    last_step: str,
    shards: int,
    tables: list[str],
    max_excluded: float,
    keep_equal: bool,
    wordless: dict[str, str],
) -> None:
    """`wordless` has the reason for each recording that lacks a transcript."""
    listed = Shards.read(job)
    recordings = {recording.id: recording for recording in listed.located(folder)}
    speakers = {name: recording.speaker for name, recording in recordings.items()}
    unfit = dict(wordless)
    for name in tables:
        unfit |= unfit_rows(name, _imported(job, name), speakers, keep_equal=keep_equal)
    paths = [job.input(layout.BATCH, step=last_step, shard=shard) for shard in range(shards)]
    batches = [read_json(path, Batch) for path in paths]
    inventory = take_inventory(recordings, batches, unfit, listed.skipped)
    check_losses(inventory, max_excluded)
    write_csv(inventory.parts, job.output(layout.SOURCES))
    write_csv(inventory.excluded, job.output(layout.EXCLUDED))
    write_csv(inventory.properties, job.output(layout.RECORDINGS))
    write_csv(inventory.turns, job.output(layout.TURNS))
    write_csv(inventory.speech, job.output(layout.SPEECH))
    write_sounds(job.output(layout.SOUNDS), inventory.sounds)


def label(job: Job, dataset: Dataset, evaluation: Evaluation, tables: list[str]) -> None:
    known = read_json(job.input(layout.ANNOTATIONS), Annotations)
    parts = read_csv(job.input(layout.SOURCES))
    labelled = label_clips(parts, known, dataset, evaluation)
    for name in tables:
        values = by_clip(_imported(job, name), parts).frame()
        check_no_trait(name, values, labelled.clips, labelled.scores, known.items)
    write_csv(labelled.clips, job.output(layout.CLIPS))
    write_csv(labelled.scores, job.output(layout.TARGETS))
    write_csv(labelled.ratings, job.output(layout.RATINGS))
    write_csv(labelled.summary, job.output(layout.LABELS))


def _imported(job: Job, name: str) -> pd.DataFrame:
    return read_array(job.input(layout.IMPORTED, part=name)).frame()
