"""Gather a feature set's values for the clips, and export them."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from voxtraits.csvfile import read_csv
from voxtraits.features.table import by_clip, join
from voxtraits.names import FeatureName
from voxtraits.workflow import layout
from voxtraits.workflow.job import Job
from voxtraits.workflow.stages._tables import read_array, read_features, write_array


def gather(job: Job, kind: str | None, shards: int, source: str) -> None:
    """Without a `kind` of extraction, the set is an imported table."""
    parts = read_csv(job.input(layout.SOURCES))
    paths = [job.input(layout.SHARD, kind=kind, shard=shard) for shard in range(shards) if kind]
    if kind:
        features = join([read_array(path) for path in paths]).among(parts["clip"].unique())
    else:
        features = by_clip(read_array(job.input(layout.IMPORTED)).frame(), parts)
    ran_on = [place for path in paths for place in np.load(path)["ran_on"]]
    write_array(job.output(layout.ARRAY), replace(features, sources=[source]), ran_on)


def export(job: Job) -> None:
    method = FeatureName.parse(job["features"]).augmentation
    features = read_features(job, job["features"], [method] if method else [])
    features = features.copies[method] if method else features
    keys = features.copy_keys() if method else {"clip": features.clips}
    # Through pandas, and with statistics, a table of thousands of columns takes seconds.
    columns = [*map(pa.array, keys.values()), *np.ascontiguousarray(features.x.T)]
    table = pa.table(columns, names=[*keys, *features.names])
    path = job.output(layout.FEATURE_TABLE)
    parquet.write_table(table, path, use_dictionary=False, write_statistics=False)
