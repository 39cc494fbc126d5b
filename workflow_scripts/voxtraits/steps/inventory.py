"""Gather the shards into the list of clips."""

from pathlib import Path

import numpy as np
import pandas as pd

from voxtraits.audio.store import Batch, Clip, Part
from voxtraits.corpus.inventory import check_losses, take_inventory
from voxtraits.csvfile import write_csv
from voxtraits.steps.files import read_json
from voxtraits.steps.listing import Listing


def gather(
    max_excluded: float,
    listing: Path,
    batches: list[Path],
    tables: list[Path],
    sources: Path,
    excluded: Path,
    properties: Path,
) -> None:
    listed = read_json(listing, Listing)
    recordings = listed.recordings
    # Without audio, each row is a clip of unknown length.
    bare = Batch([Clip(name, "", ("", ""), [Part(name, np.nan, np.nan)]) for name in recordings])
    missing = [
        (name, f"has no row in the feature table {table.stem}")
        for table in tables
        for name in set(recordings) - set(np.load(table)["clips"])
    ]
    shards = [read_json(path, Batch) for path in batches] or [bare]
    inventory = take_inventory(recordings, shards, missing)
    check_losses(inventory, max_excluded)
    skipped = pd.DataFrame(listed.skipped, columns=["file", "reason"])
    write_csv(inventory.parts, sources)
    write_csv(pd.concat([inventory.excluded, skipped]), excluded)
    write_csv(inventory.properties.drop(columns="content", errors="ignore"), properties)
