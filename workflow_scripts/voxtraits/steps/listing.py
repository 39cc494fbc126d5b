"""List a corpus's recordings, without its scores."""

from dataclasses import dataclass
from pathlib import Path

from voxtraits.config.dataset import Dataset
from voxtraits.corpus.recordings import Recording, assign_shards
from voxtraits.registry import READERS, load
from voxtraits.steps.files import write_json


@dataclass
class Listing:
    shards: list[list[Recording]]
    skipped: list[tuple[str, str]]
    order: list[str]

    @property
    def recordings(self) -> dict[str, Recording]:
        """By id, in the order of the user's table."""
        found = {recording.id: recording for shard in self.shards for recording in shard}
        return {name: found[name] for name in self.order}


def list_recordings(dataset: Dataset, shards: int, listing: Path) -> None:
    reader = load(READERS[dataset.reader])(dataset)
    recordings = reader.recordings()
    order = [recording.id for recording in recordings]
    write_json(listing, Listing(assign_shards(recordings, shards), reader.skipped, order))
