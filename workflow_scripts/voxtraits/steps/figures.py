"""Draw one figure in every format, with its numbers beside it."""

from pathlib import Path
from typing import Any, get_args

import pandas as pd

from voxtraits.config.audio import AugmentSizes, Method
from voxtraits.csvfile import read_csv, write_csv
from voxtraits.registry import AUGMENT, FIGURES, load
from voxtraits.report.style import Canvas
from voxtraits.steps.files import identify


def plot(
    name: str,
    title: str,
    names: dict[str, str],
    png: Path,
    svg: Path,
    pdf: Path,
    csv: Path,
    augmenting: tuple[int, AugmentSizes, int] | None = None,
    **inputs: Any,
) -> None:
    if augmenting:
        data = _copies(*augmenting, Path(inputs["tag"]), Path(inputs["sources"]))
    else:
        data = {key: _read(paths) for key, paths in inputs.items()}
    figure, numbers = load(FIGURES[name])(Canvas(title, names), **data)
    figure.savefig(png)
    # The layout is the slow part, and it is the same in each format.
    figure.set_layout_engine("none")
    figure.savefig(svg, metadata={"Date": None})
    figure.savefig(pdf, metadata={"CreationDate": None})
    write_csv(numbers.drop(columns="position", errors="ignore"), csv)


def _read(paths: str | list[str]) -> pd.DataFrame:
    if isinstance(paths, str):
        return read_csv(Path(paths))
    tables = {key: read_csv(path) for key, path in identify(list(map(Path, paths))).items()}
    return pd.concat(tables, names=["features", "trait", "model"]).reset_index([0, 1, 2])


def _copies(rate: int, sizes: AugmentSizes, seed: int, tag: Path, sources: Path) -> dict[str, Any]:
    """The first clip, and its first copy by each method."""
    from voxtraits.audio.store import AudioStore
    from voxtraits.features.extract import copy_rng

    audio = read_csv(sources)["audio"].iloc[0]
    samples = AudioStore(tag.parent, rate).load(audio)
    copies = {
        method: load(AUGMENT)(samples, rate, method, sizes, copy_rng(seed, audio, 1))
        for method in get_args(Method)
    }
    return {"versions": {"original": samples} | copies, "rate": rate}
