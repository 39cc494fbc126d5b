"""Gather each recording's words: the user's transcript, or else the recognizer's."""

from voxtraits.audio.store import Batch
from voxtraits.config.dataset import Dataset
from voxtraits.corpus.listing import list_recordings, open_reader
from voxtraits.csvfile import write_csv
from voxtraits.plugins import Plugin
from voxtraits.text.given import given_transcripts
from voxtraits.text.passages import Passage, transcript_table
from voxtraits.workflow import layout
from voxtraits.workflow.job import Job
from voxtraits.workflow.stages._json import read_json


def gather(job: Job, reader: Plugin, dataset: Dataset, shards: int) -> None:
    listing = list_recordings(open_reader(reader, dataset.source))
    batches, recognized = [], dict[str, Passage]()
    for shard in range(shards):
        batches.append(read_json(job.input(layout.BATCH, step="select", shard=shard), Batch))
        if dataset.recognizes:
            found = read_json(job.input(layout.RECOGNIZED, shard=shard), dict[str, tuple[str, str]])
            recognized |= {name: Passage(*own) for name, own in found.items()}
    given = given_transcripts(listing, dataset)
    table = transcript_table(listing.recordings, given, recognized, batches, dataset.language)
    write_csv(table, job.output(layout.TRANSCRIPTS))
