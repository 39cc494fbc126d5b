"""Read the scores and covariates, early, so that a mistake in them stops the run at once."""

from pathlib import Path

from voxtraits.config.dataset import Dataset
from voxtraits.registry import READERS, load
from voxtraits.steps.files import write_json


def read(dataset: Dataset, annotations: Path) -> None:
    reader = load(READERS[dataset.reader])(dataset)
    write_json(annotations, reader.annotations(reader.recordings()))
