"""Download a pretrained extractor and pin its revision, before any shard runs."""

from voxtraits.features.recipe import Recipe
from voxtraits.workflow import layout
from voxtraits.workflow.job import Job
from voxtraits.workflow.stages._json import write_json


def fetch(job: Job, recipe: Recipe) -> None:
    pins = recipe.declared.pin(recipe.options)
    megabytes = recipe.declared.megabytes(recipe.options | pins)
    write_json(job.output(layout.PINS), {"options": pins, "megabytes": megabytes})
