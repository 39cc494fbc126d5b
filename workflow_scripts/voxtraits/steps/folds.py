"""Split the speakers."""

from pathlib import Path

from voxtraits.config.learning import Splitting
from voxtraits.csvfile import read_csv, write_csv
from voxtraits.evaluation.splits import make_folds


def split(traits: list[str], settings: Splitting, clips: Path, folds: Path) -> None:
    write_csv(make_folds(read_csv(clips), traits, settings), folds)
