"""What model.json says. A change here is a change of the saved format."""

from typing import Any

from pydantic import BaseModel

from voxtraits.config.audio import Preprocess
from voxtraits.evaluation.pipeline import Blend
from voxtraits.evaluation.readout import Readout

# migration.py opens the earlier ones.
FORMAT_VERSION = 2
# Beside the encoders, its folder goes by this name.
RECOGNIZER = "recognizer"


class PipelineEntry(BaseModel):
    """`copies` counts the fitted copies of the model."""

    features: list[str]
    model: str
    params: dict[str, Any] = {}
    clip_sd: float | None = None
    copies: int = 0
    readout: Readout


class TraitEntry(PipelineEntry):
    """`classes` are in their labels' order.

    A stack has `members`, whose `features` it takes side by side, and a `blend` of their guesses.
    """

    name: str
    classes: list[str]
    novelty_limit: float
    beats_chance: bool
    members: list[PipelineEntry] = []
    blend: Blend | None = None


class RecipeEntry(BaseModel):
    """`kind` names a built-in or one of `plugins`, and `version` the libraries that it ran on.

    `nearby` has the options that name a file or a folder, as paths from the model's folder.
    """

    kind: str
    options: dict[str, Any]
    version: str = ""
    nearby: dict[str, str] = {}


class PluginEntry(BaseModel):
    """`nearby` is a file's reference from the model's folder, for a study that has moved.

    `code` is the hash of a feature set's code, which must not differ from the training's.
    """

    reference: str
    nearby: str = ""
    code: str = ""


class TextEntry(BaseModel):
    """The training's transcripts had `fewest_words` or more. Any `recognizer` made those
    that were not given, and with `reads_turns` some were the turns' own text."""

    language: str | None
    fewest_words: int
    recognizer: RecipeEntry | None
    reads_turns: bool = False


class Manifest(BaseModel):
    """The training clips' lengths run over `seconds`. A tenth of their audio is in clips under
    `short_seconds`, and half in those under `usual_seconds`. `bandwidth_hz` is its usual range.
    Without audio, the lengths are 0. A model that reads no words has no `text`.
    """

    dataset: str
    synthetic: bool
    sample_rate: int
    preprocess: Preprocess
    seconds: tuple[float, float]
    short_seconds: float
    usual_seconds: float
    bandwidth_hz: tuple[float, float] | None
    recipes: dict[str, RecipeEntry]
    traits: dict[str, TraitEntry]
    plugins: dict[str, PluginEntry] = {}
    text: TextEntry | None = None
