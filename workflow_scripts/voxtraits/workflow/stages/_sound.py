"""The audio that stages hand on: the list of recordings, and each shard after each step."""

from dataclasses import dataclass, replace
from pathlib import Path

from voxtraits.audio.chain import Chain
from voxtraits.audio.store import AudioStore, Batch
from voxtraits.config.audio import Preprocess
from voxtraits.corpus.recordings import Recording
from voxtraits.workflow import layout
from voxtraits.workflow.job import Job
from voxtraits.workflow.stages._json import Shards, read_json


@dataclass
class Sound:
    """Where the recordings are, and the audio chain up to some step."""

    folder: Path
    rate: int
    preprocess: Preprocess
    last_step: str

    @property
    def store(self) -> AudioStore:
        return AudioStore(Path(layout.CACHE), self.rate)

    def chain(self, job: Job) -> Chain:
        return Chain(self.store, self.preprocess, threads=job.threads, last_step=self.last_step)

    def before_last_step(self) -> "Sound":
        steps = list(self.preprocess.steps())
        return replace(self, last_step=steps[steps.index(self.last_step) - 1])

    def batch(self, job: Job, shard: int, *, decoded: bool = False) -> Batch:
        """A shard after the last step, with its clips in the cache, and if asked as `decoded`."""

        def recordings() -> list[Recording]:
            return Shards.read(job).located(self.folder, shard)

        batch = read_json(job.input(layout.BATCH, step=self.last_step, shard=shard), Batch)
        return self.chain(job).mend(batch, recordings, decoded=decoded)
