"""The report: one page that needs no other file."""

import base64
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from voxtraits import __version__
from voxtraits.config.dataset import Dataset
from voxtraits.report.findings import findings
from voxtraits.report.tables import headline_table, scores_table, with_intervals

SOFTWARE = (
    "numpy",
    "scikit-learn",
    "av",
    "noisereduce",
    "opensmile",
    "praat-parselmouth",
    "torch",
    "transformers",
)


@dataclass
class Chapter:
    """One dataset's results: tables by their path in its folder, and PNG images by name."""

    name: str
    folder: str
    dataset: Dataset
    methods: str
    tables: Mapping[str, pd.DataFrame]
    figures: Mapping[str, bytes]

    def findings(self) -> list[str]:
        tables, names = self.tables, self.dataset.trait_names
        if "scores" not in tables:
            return []
        return list(findings(names, tables["scores"], tables.get("confounds"), tables["labels"]))


def render(chapters: Sequence[Chapter], wins: pd.DataFrame | None, best: bytes | None) -> str:
    environment = Environment(
        loader=PackageLoader("voxtraits.report"), autoescape=True, undefined=StrictUndefined
    )
    environment.filters |= {"base64": lambda data: base64.b64encode(data).decode(), "cell": _cell}
    return environment.get_template("report.html").render(
        chapters=chapters,
        wins=wins,
        best=best,
        software={"voxtraits": __version__} | {name: version(name) for name in SOFTWARE},
        headline_table=headline_table,
        scores_table=scores_table,
        with_intervals=with_intervals,
    )


def _cell(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return "" if pd.isna(value) else f"{round(value, 3):g}"
    return str(value)
