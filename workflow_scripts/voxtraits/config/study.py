"""The whole config."""

from collections.abc import Iterable
from itertools import product
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, field_validator

from voxtraits.config.audio import ENCODERS, Augment, EncoderSettings
from voxtraits.config.base import Device, Section
from voxtraits.config.dataset import Dataset
from voxtraits.config.learning import Evaluation
from voxtraits.config.text import TEXT_ENCODER, RecognizerSettings
from voxtraits.features.source import WORDS
from voxtraits.names import FeatureName, PipelineName, parts_of, slug
from voxtraits.plugins import FEATURE_SET, lookup

DEFAULT_FEATURES = ["egemaps", "whisper", "egemaps+whisper"]
DEFAULT_ENCODERS = {
    "whisper": {
        "model": "openai/whisper-small",
        "layers": 8,
        "pool": "feed_forward",
        "units": 1536,
    },
    WORDS: {"model": TEXT_ENCODER, "reads": "text"},
}


def merge(base: Any, update: Any) -> Any:
    """Mappings merge, and all else is replaced."""
    if not (isinstance(base, dict) and isinstance(update, dict)):
        return update
    return base | {key: merge(base.get(key), value) for key, value in update.items()}


class Study(Section):
    datasets: dict[str, Dataset] = {}
    """The corpora by name. With none, the synthetic demo corpus runs."""
    features: list[str] = Field(DEFAULT_FEATURES, min_length=1)
    """`egemaps`, `compare`, `is12`, `prosody`, `timing`, `trillsson`, `lexical`, an encoder, a
    plug-in or a feature table. `+` fuses. `@time_warp`, `@time_mask`, `@frequency_mask` or
    `@augmented` adds copies. The default gains `words` where a dataset names `transcripts`."""
    models: list[str] = Field(["ridge", "svm"], min_length=1)
    """`ridge`, `svm`, `forest`, `knn`, `logistic`, `asymmetric_ae`, `stacked_ae`, `cnn` or a
    plug-in."""
    model_features: dict[str, list[str]] = {}
    """Run a model on only some of the feature sets, such as `{logistic: [prosody]}`."""
    plugins: dict[str, str] = {}
    """Your own models, feature sets and readers by name, as `module:Name` or `file.py:Name`."""
    feature_options: dict[str, dict[str, Any]] = {}
    """The arguments of a plug-in's feature set, such as `{rhythm: {window_seconds: 0.05}}`."""
    sample_rate: int = Field(16000, ge=8000, le=48000)
    """The one rate at which all audio is processed, in Hz."""
    encoders: dict[str, EncoderSettings] = Field({}, validate_default=True)
    """Pretrained encoders. Each name is a feature set. `whisper` is 1,536 feed-forward units of
    each of the first 8 layers of `openai/whisper-small`, unless you set its `model`, which
    also resets its other keys.
    `words` is `sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2`."""
    recognizer: RecognizerSettings = Field(default_factory=RecognizerSettings)
    """For `transcripts: auto`."""
    trillsson: Path | None = None
    """The SavedModel folder for the `trillsson` feature set."""
    augment: Augment = Field(default_factory=Augment)
    """For feature sets with `@`."""
    grids: dict[str, dict[str, Any]] = {}
    """Each model's candidates, where they differ from its own. A plug-in's keys are its
    parameters."""
    evaluation: Evaluation = Field(default_factory=Evaluation)
    """Splits and statistics."""
    device: Device = "auto"
    """Where encoders and networks run. `auto` is a CUDA GPU that passes a trial, or the CPU."""
    precision: Literal["auto", "float32", "bfloat16"] = "auto"
    """Of the encoders' linear layers. `auto` rounds their weights to `bfloat16` on every machine,
    and computes in that where the CPU can."""
    gpus: int = Field(0, ge=0, le=1)
    """On a cluster, set 1 to request a GPU for encoders and networks."""

    @field_validator("encoders", mode="before")
    @classmethod
    def _with_defaults(cls, value: Any) -> Any:
        own = value.get("whisper") if isinstance(value, dict) else None
        # The default's layers and units were chosen for its model, and not for the user's.
        replaced: dict[str, Any] = (
            {"whisper": {}} if isinstance(own, dict) and "model" in own else {}
        )
        return merge(DEFAULT_ENCODERS | replaced, value)

    def features_of(self, dataset: Dataset, *, has_audio: bool) -> list[str]:
        """The top-level feature sets that this dataset can have, unless it lists its own."""

        def can_have(part: str) -> bool:
            if part in dataset.feature_tables:
                return True
            return self.is_feature_set(part) if has_audio else self.is_text_set(part)

        if dataset.features:
            return list(dict.fromkeys(dataset.features))
        usable = [n for n in self.features if all(map(can_have, FeatureName.parse(n).parts))]
        usable = usable or list(dataset.feature_tables)
        if self.features == DEFAULT_FEATURES:
            if dataset.reader == "demo":
                usable.append("egemaps@time_warp")
            if dataset.transcripts or not usable:
                usable.append(WORDS)
        return list(dict.fromkeys(usable))

    def is_feature_set(self, name: str) -> bool:
        """Whether a feature set of this name can be computed, from audio or from transcripts."""
        if name in self.encoders:
            return True
        plugin = lookup(name, self.plugins)
        return plugin is not None and plugin.kind == FEATURE_SET and name not in ENCODERS.values()

    def is_text_set(self, name: str) -> bool:
        if name in self.encoders:
            return self.encoders[name].reads == "text"
        plugin = lookup(name, self.plugins)
        return plugin is not None and getattr(plugin.load(), "source", None) == WORDS

    def methods_of(self, features: str, trait: str) -> list[str]:
        """The augmentations that the inner folds choose from."""
        augmentation = FeatureName.parse(features).augmentation
        if augmentation != "augmented":
            return [augmentation] if augmentation else []
        fixed = {slug(name): method for name, method in self.augment.by_trait.items()}
        return [fixed[trait]] if trait in fixed else list(self.augment.methods)

    def pipelines(self, features: Iterable[str], models: Iterable[str]) -> list[PipelineName]:
        """The pairs of feature set and model to evaluate."""
        return [
            PipelineName(name, model)
            for name, model in product(features, dict.fromkeys(models))
            if name in self.model_features.get(model, [name])
        ]

    def anomaly_features(self, dataset: Dataset, *, has_audio: bool) -> list[str]:
        if not dataset.anomaly:
            return []
        return dataset.anomaly.features or parts_of(self.features_of(dataset, has_audio=has_audio))

    def tables_of(self, dataset: Dataset, *, has_audio: bool) -> list[str]:
        """The dataset's imported tables that are used."""
        used = self._parts_of(dataset, has_audio=has_audio)
        return [name for name in dataset.feature_tables if name in used]

    def text_sets_of(self, dataset: Dataset, *, has_audio: bool) -> list[str]:
        """The single sets that are used and need the dataset's transcripts."""
        used = self._parts_of(dataset, has_audio=has_audio)
        return [n for n in used if n not in dataset.feature_tables and self.is_text_set(n)]

    def _parts_of(self, dataset: Dataset, *, has_audio: bool) -> list[str]:
        sets = self.features_of(dataset, has_audio=has_audio)
        return parts_of([*sets, *self.anomaly_features(dataset, has_audio=has_audio)])
