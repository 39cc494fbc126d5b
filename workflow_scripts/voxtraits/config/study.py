"""The whole config."""

from collections.abc import Iterable
from itertools import product
from pathlib import Path
from typing import Any

from pydantic import Field, field_validator

from voxtraits.config.audio import Augment, EncoderSettings
from voxtraits.config.base import Section
from voxtraits.config.dataset import Dataset
from voxtraits.config.learning import Evaluation
from voxtraits.names import FeatureName, PipelineName, parts_of, slug
from voxtraits.plugins import FEATURE_SET, lookup

DEFAULT_FEATURES = ["egemaps", "whisper", "egemaps+whisper"]


def merge(base: Any, update: Any) -> Any:
    """Mappings merge, and all else is replaced."""
    if not (isinstance(base, dict) and isinstance(update, dict)):
        return update
    return base | {key: merge(base.get(key), value) for key, value in update.items()}


class Study(Section):
    datasets: dict[str, Dataset] = {}
    """The corpora by name. With none, the synthetic demo corpus runs."""
    features: list[str] = Field(DEFAULT_FEATURES, min_length=1)
    """`egemaps`, `compare`, `is12`, `prosody`, `timing`, `trillsson`, an encoder, a plug-in or a
    feature table. `+` fuses. `@time_warp`, `@time_mask`, `@frequency_mask` or `@augmented` adds
    copies."""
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
    """Pretrained encoders. Each name is a feature set. `whisper` is `openai/whisper-base`."""
    trillsson: Path | None = None
    """The SavedModel folder for the `trillsson` feature set."""
    augment: Augment = Field(default_factory=Augment)
    """For feature sets with `@`."""
    grids: dict[str, dict[str, Any]] = {}
    """Each model's candidates, where they differ from its own. A plug-in's keys are its
    parameters."""
    evaluation: Evaluation = Field(default_factory=Evaluation)
    """Splits and statistics."""
    gpus: int = Field(0, ge=0, le=1)
    """On a cluster, set 1 to request a GPU for encoders and networks. A local one is just used."""

    @field_validator("encoders", mode="before")
    @classmethod
    def _with_whisper(cls, value: Any) -> Any:
        return merge({"whisper": {"model": "openai/whisper-base"}}, value)

    def features_of(self, dataset: Dataset, *, has_audio: bool) -> list[str]:
        """The top-level feature sets that this dataset can have, unless it lists its own."""

        def can_have(part: str) -> bool:
            return part in dataset.feature_tables or (has_audio and self.is_audio_set(part))

        usable = [n for n in self.features if all(map(can_have, FeatureName.parse(n).parts))]
        if dataset.reader == "demo" and self.features == DEFAULT_FEATURES:
            usable.append("egemaps@time_warp")
        return list(dict.fromkeys(dataset.features or usable or dataset.feature_tables))

    def is_audio_set(self, name: str) -> bool:
        """Whether a feature set of this name can be computed from audio."""
        if name in self.encoders:
            return True
        plugin = lookup(name, self.plugins)
        return plugin is not None and plugin.kind == FEATURE_SET and name != "encoder"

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
        sets = self.features_of(dataset, has_audio=has_audio)
        used = parts_of([*sets, *self.anomaly_features(dataset, has_audio=has_audio)])
        return [name for name in dataset.feature_tables if name in used]
