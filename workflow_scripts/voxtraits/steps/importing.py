"""Import a feature table."""

from pathlib import Path

import numpy as np

from voxtraits.features.imported import import_features
from voxtraits.steps.files import read_json
from voxtraits.steps.listing import Listing


def import_table(
    traits: list[str], columns: dict[str, str], table: Path, listing: Path, features: Path
) -> None:
    recordings = list(read_json(listing, Listing).recordings.values())
    found = import_features(table, recordings, traits, columns)
    names, clips = np.array(found.columns, str), np.array(found.index, str)
    np.savez(features, clips=clips, names=names, x=found.to_numpy(np.float32))
