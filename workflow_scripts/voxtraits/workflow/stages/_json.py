"""The intermediate files that are JSON."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from pydantic import TypeAdapter
from pydantic_core import to_json

from voxtraits.corpus.paths import Locator
from voxtraits.corpus.recordings import Recording
from voxtraits.workflow import layout
from voxtraits.workflow.job import Job

if TYPE_CHECKING:
    from voxtraits.config.text import RecognizerSettings
    from voxtraits.features.recipe import Recipe

Kind = TypeVar("Kind")


def read_json(path: Path, kind: type[Kind]) -> Kind:
    return TypeAdapter(kind).validate_json(path.read_bytes())


def write_json(path: Path, value: object) -> None:
    path.write_bytes(to_json(value))


def pinned(job: Job, part: str, recipe: "Recipe") -> "Recipe":
    """With the revision that was fetched for this study."""
    if not recipe.declared.pretrained:
        return recipe
    pins: dict[str, Any] = json.loads(job.input(layout.PINS, part=part).read_bytes())["options"]
    return replace(recipe, options=recipe.options | pins)


def pinned_recognizer(job: Job, recognizer: "RecognizerSettings") -> "RecognizerSettings":
    return recognizer.model_copy(update=json.loads(job.input(layout.RECOGNIZER).read_bytes()))


@dataclass
class Shards:
    """The recordings without their paths, which change when the study moves.

    `recordings` is in the order of the user's table, and `shards` has each shard's positions.
    """

    recordings: list[Recording]
    shards: list[list[int]]
    skipped: list[tuple[str, str]]

    @classmethod
    def read(cls, job: Job) -> "Shards":
        return read_json(job.input(layout.LISTING), cls)

    def located(self, folder: Path, shard: int | None = None) -> list[Recording]:
        some = (
            self.recordings if shard is None else [self.recordings[i] for i in self.shards[shard]]
        )
        locate = Locator(folder)
        return [recording.located(locate) for recording in some]
