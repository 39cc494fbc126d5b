"""The audio chain, one step and one shard at a time."""

from pathlib import Path

from voxtraits.audio.chain import Chain
from voxtraits.audio.store import AudioStore, Batch
from voxtraits.config.audio import Preprocess
from voxtraits.steps.files import read_json, write_json
from voxtraits.steps.listing import Listing


def process(
    name: str,
    shard: int,
    settings: Preprocess,
    rate: int,
    threads: int,
    tag: Path,
    source: Path,
    batch: Path,
) -> None:
    chain = Chain(AudioStore(tag.parent, rate), settings, threads=threads)
    if name == "decode":
        write_json(batch, chain.decode(read_json(source, Listing).shards[shard]))
    else:
        write_json(batch, chain.apply(name, read_json(source, Batch)))
