"""Join tables that were computed in parts."""

from pathlib import Path

import pandas as pd

from voxtraits.csvfile import read_csv, write_csv


def concatenate(parts: list[Path], table: Path) -> None:
    write_csv(pd.concat(map(read_csv, parts)), table)
