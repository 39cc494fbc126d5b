"""The report: one page that needs no other file."""

import base64
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from voxtraits.config.dataset import Dataset
from voxtraits.report.findings import summary
from voxtraits.report.tables import (
    headline_table,
    labels_table,
    reliability_table,
    scores_table,
    with_intervals,
)
from voxtraits.report.wording import number, title

# The libraries that the page names. provenance.json has them all.
SOFTWARE = (
    *("voxtraits", "numpy", "scikit-learn", "av", "noisereduce", "onnxruntime", "opensmile"),
    *("praat-parselmouth", "ctranslate2", "torch", "transformers"),
)


@dataclass
class Picture:
    section: str
    caption: str
    png: bytes


@dataclass
class Chapter:
    """One dataset's results. `transfers` are the tables of its tests on other datasets."""

    name: str
    folder: str
    dataset: Dataset
    methods: list[str]
    references: set[str]
    tables: Mapping[str, pd.DataFrame]
    transfers: Sequence[pd.DataFrame]
    pictures: Sequence[Picture]

    def section(self, name: str) -> list[Picture]:
        return [picture for picture in self.pictures if picture.section == name]


@dataclass
class Overview:
    wins: pd.DataFrame
    best: Picture


def render(
    chapters: Sequence[Chapter],
    overview: Overview | None,
    versions: Mapping[str, str],
) -> str:
    software = {name: versions[name] for name in SOFTWARE if name in versions}
    return fill(
        "report.html",
        chapters=chapters,
        overview=overview,
        references=sorted({text for chapter in chapters for text in chapter.references}),
        software=software,
    )


def fill(template: str, **values: Any) -> str:
    """An HTML template, in which users' text stays text."""
    environment = Environment(
        loader=PackageLoader("voxtraits.report"), autoescape=True, undefined=StrictUndefined
    )
    environment.filters |= {"base64": lambda data: base64.b64encode(data).decode(), "cell": _cell}
    return environment.get_template(template).render(
        summary=summary,
        headline_table=headline_table,
        scores_table=scores_table,
        with_intervals=with_intervals,
        labels_table=labels_table,
        reliability_table=reliability_table,
        metric_title=title,
        **values,
    )


def _cell(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return number(value)
    return str(value)
