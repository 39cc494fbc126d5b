"""Write the report, and the provenance of all that it shows."""

import json
from contextlib import suppress
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np

from voxtraits.csvfile import read_csv
from voxtraits.features.recipe import Recipe
from voxtraits.names import PipelineName
from voxtraits.report.methods import Methods
from voxtraits.report.page import Chapter, Overview, Picture, render
from voxtraits.workflow import layout
from voxtraits.workflow.job import Job
from voxtraits.workflow.stages._json import pinned, pinned_recognizer


@dataclass
class Contents:
    """What a dataset's chapter shows. `figures` has each one's section and caption."""

    title: str
    folder: str
    methods: Methods
    recipes: dict[str, Recipe]
    tables: list[str]
    transfers: list[str]
    figures: dict[str, tuple[str, str]]
    networks: list[PipelineName]

    def ran_on(self, job: Job) -> dict[str, list[str]]:
        """By encoder and network, each device and precision that did any of its work."""
        found = {}
        for part in (name for name, recipe in self.recipes.items() if recipe.device):
            with np.load(job.input(layout.ARRAY, dataset=self.folder, part=part)) as file:
                found[part] = file["ran_on"].tolist()
        traits = self.methods.dataset.trait_names
        for name in self.networks:
            paths = layout.fits(layout.fill(layout.HISTORY, dataset=self.folder), traits, [name])
            places = {
                f"{own} in float32" for p in paths for own in read_csv(Path(p)).get("device", [])
            }
            found[name.model] = sorted(places.union(found.get(name.model, [])))
        return {name: places for name, places in found.items() if places}

    def read(self, job: Job, recipes: dict[str, Recipe]) -> Chapter:
        def path(pattern: str, **wildcards: str) -> Path:
            return job.input(pattern, dataset=self.folder, **wildcards)

        tables = {name: read_csv(path(layout.TABLES[name])) for name in self.tables}
        if recognizer := self.methods.recognizer:
            self.methods.recognizer = pinned_recognizer(job, recognizer)
        if "transcripts" in tables:
            # The page is for sharing, so it never gets what was said.
            tables["transcripts"] = tables["transcripts"].drop(columns="text")
        return Chapter(
            name=self.title,
            folder=self.folder,
            dataset=self.methods.dataset,
            methods=self.methods.text(recipes, tables),
            references=self.methods.references(recipes, tables),
            tables=tables,
            transfers=[read_csv(path(layout.TRANSFER, other=name)) for name in self.transfers],
            pictures=[
                Picture(*place, path(layout.FIGURE, figure=name, suffix="png").read_bytes())
                for name, place in self.figures.items()
            ],
        )


def write(
    job: Job, chapters: list[Contents], overview: str | None, provenance: dict[str, Any]
) -> None:
    """`overview` is the caption of the figure across datasets, if there is one."""
    recipes = {k: pinned(job, k, recipe) for own in chapters for k, recipe in own.recipes.items()}
    across = None
    if overview:
        best = Picture("", overview, job.input(layout.BEST_FIGURE, suffix="png").read_bytes())
        across = Overview(read_csv(job.input(layout.WINS)), best)
    libraries = _versions(provenance["libraries"])
    page = render(
        [own.read(job, recipes) for own in chapters],
        across,
        libraries | {"voxtraits": provenance["voxtraits"]},
    )
    job.output(layout.REPORT).write_text(page, encoding="utf-8")
    options = {name: recipe.options for name, recipe in recipes.items()}
    content = provenance | {"libraries": libraries, "feature_sets": options}
    content["ran_on"] = {own.folder: own.ran_on(job) for own in chapters}
    if recognizer := next(filter(None, (own.methods.recognizer for own in chapters)), None):
        content["recognizer"] = recognizer.model_dump(mode="json")
    job.output(layout.PROVENANCE).write_text(json.dumps(content, indent=2) + "\n")


def _versions(names: dict[str, str]) -> dict[str, str]:
    """Under conda, the jobs' libraries are not those beside Snakemake."""
    found = {}
    for name in names:
        with suppress(metadata.PackageNotFoundError):
            found[name] = metadata.version(name)
    return found
