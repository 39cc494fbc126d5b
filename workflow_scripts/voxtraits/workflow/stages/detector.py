"""Download the speech detector, before any shard runs."""

from voxtraits.audio.detector import MODEL, REVISION, fetch_model
from voxtraits.workflow import layout
from voxtraits.workflow.job import Job
from voxtraits.workflow.stages._json import write_json


def fetch(job: Job) -> None:
    fetch_model()
    write_json(job.output(layout.DETECTOR), {"model": MODEL, "revision": REVISION})
