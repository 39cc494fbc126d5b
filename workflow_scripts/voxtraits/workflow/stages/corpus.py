"""Read a corpus's recordings and, apart from them, its scores."""

from voxtraits.config.dataset import Dataset, Source
from voxtraits.corpus.listing import list_recordings, open_reader
from voxtraits.corpus.recordings import assign_shards
from voxtraits.corpus.scores import annotate
from voxtraits.plugins import Plugin
from voxtraits.workflow import layout
from voxtraits.workflow.job import Job
from voxtraits.workflow.stages._json import Shards, write_json


def list_shards(job: Job, reader: Plugin, source: Source, shards: int) -> None:
    listing = list_recordings(open_reader(reader, source))
    recordings = [recording.unlocated() for recording in listing.recordings]
    listed = Shards(recordings, assign_shards(recordings, shards), listing.reader.skipped)
    write_json(job.output(layout.LISTING), listed)


def read_scores(job: Job, reader: Plugin, dataset: Dataset) -> None:
    listing = list_recordings(open_reader(reader, dataset.source))
    write_json(job.output(layout.ANNOTATIONS), annotate(dataset, listing))
