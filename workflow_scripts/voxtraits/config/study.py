"""The whole config, and how it is read."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import reduce
from pathlib import Path
from typing import Any, get_args

import yaml
from pydantic import Field, ValidationError, field_validator

from voxtraits.config.audio import Augment, EncoderSettings, Method
from voxtraits.config.base import Section
from voxtraits.config.dataset import Dataset
from voxtraits.config.learning import Evaluation, Grids
from voxtraits.errors import InputError, Problems, suggest
from voxtraits.names import SELECTED, FeatureName, slug
from voxtraits.registry import EXTRACTORS, MODELS, RATING_FEATURES

DEFAULT_FEATURES = ["egemaps", "whisper", "egemaps+whisper"]
RESERVED_DATASETS = ("", "all", "cache", "figures", "logs", "tables", "work")


class Study(Section):
    datasets: dict[str, Dataset] = {}
    """The corpora by name. With none, the synthetic demo corpus runs."""
    features: list[str] = Field(DEFAULT_FEATURES, min_length=1)
    """`egemaps`, `compare`, `is12`, `prosody`, `trillsson`, an encoder or a feature table.
    `+` fuses. `@time_warp`, `@time_mask`, `@frequency_mask` or `@augmented` adds copies."""
    models: list[str] = Field(["ridge", "svm"], min_length=1)
    """`ridge`, `svm`, `forest`, `knn`, `logistic`, `asymmetric_ae`, `stacked_ae` or `cnn`."""
    model_features: dict[str, list[str]] = {}
    """Run a model on only some of the feature sets, such as `{logistic: [prosody]}`."""
    sample_rate: int = Field(16000, ge=8000, le=48000)
    """The one rate at which all audio is processed, in Hz."""
    encoders: dict[str, EncoderSettings] = Field({}, validate_default=True)
    """Pretrained encoders. Each name is a feature set. `whisper` is `openai/whisper-base`."""
    trillsson: Path | None = None
    """The SavedModel folder for the `trillsson` feature set."""
    augment: Augment = Field(default_factory=Augment)
    """For feature sets with `@`."""
    grids: Grids = Field(default_factory=Grids)
    """The models' candidates."""
    evaluation: Evaluation = Field(default_factory=Evaluation)
    """Splits and statistics."""
    gpus: int = Field(0, ge=0, le=1)
    """On a cluster, set 1 to request a GPU for encoders and networks. A local one is just used."""

    @field_validator("encoders", mode="before")
    @classmethod
    def _with_whisper(cls, value: Any) -> Any:
        return _merge({"whisper": {"model": "openai/whisper-base"}}, value)

    @property
    def audio_features(self) -> list[str]:
        return [name for name in EXTRACTORS if name != "encoder"] + list(self.encoders)

    def features_of(self, dataset: Dataset, *, has_audio: bool) -> list[str]:
        """The top-level feature sets that this dataset can have, unless it lists its own."""
        available = {*dataset.feature_tables, *(self.audio_features if has_audio else [])}
        usable = [name for name in self.features if set(FeatureName.parse(name).parts) <= available]
        if dataset.reader == "demo" and self.features == DEFAULT_FEATURES:
            usable.append("egemaps@time_warp")
        return list(dict.fromkeys(dataset.features or usable or dataset.feature_tables))

    def methods_of(self, features: str, trait: str) -> list[str]:
        """The augmentations that the inner folds choose from."""
        augmentation = FeatureName.parse(features).augmentation
        if augmentation != "augmented":
            return [augmentation] if augmentation else []
        fixed = {slug(name): method for name, method in self.augment.by_trait.items()}
        return [fixed[trait]] if trait in fixed else list(self.augment.methods)


def load_study(
    files: Sequence[Path], merged: dict[str, Any] | None = None, problems: Problems | None = None
) -> Study:
    """Read and check config files, of which later ones win. Snakemake passes them `merged`.

    Given `problems`, unknown keys and names are added to them, so that the data can be checked too.
    """
    contents = {Path(file): _read(Path(file)) for file in files}
    data = reduce(_merge, contents.values(), {}) if merged is None else merged
    data, found = _anchor(data, contents), Problems()
    for extra in ("forbid", "ignore"):
        try:
            study = Study.model_validate(data, extra=extra)
            break
        except ValidationError as error:
            found += _explain(error)
    else:
        found.raise_any()
    study.datasets = study.datasets or {"demo": Dataset(reader="demo")}
    found += _check_names(study)
    if problems is None:
        found.raise_any()
    else:
        problems += found
    return study


def _read(path: Path) -> dict[str, Any]:
    try:
        data = yaml.safe_load(path.read_bytes()) or {}
    except (OSError, yaml.YAMLError) as error:
        raise InputError(
            f"{path} cannot be read as YAML: {' '.join(str(error).split())}"
        ) from error
    if not isinstance(data, dict):
        raise InputError(f"{path} must hold keys and values, such as 'datasets:'.")
    return data


def _merge(base: Any, update: Any) -> Any:
    if not (isinstance(base, dict) and isinstance(update, dict)):
        return update
    return base | {key: _merge(base.get(key), value) for key, value in update.items()}


def _anchor(value: Any, files: dict[Path, Any], keys: tuple[str, ...] = ()) -> Any:
    """Make each path absolute, from the folder of the file that names it."""
    if isinstance(value, dict):
        return {
            key: _anchor(
                item,
                {file: data.get(key) for file, data in files.items() if isinstance(data, dict)},
                (*keys, key),
            )
            for key, item in value.items()
        }
    if not isinstance(value, str):
        return value
    folder = next((file.parent for file in reversed(files) if files[file] == value), Path())
    path = os.path.abspath(folder / os.path.expanduser(value.replace("\\", "/")))
    match keys:
        case ("datasets", _, "path" | "recordings" | "scores") | ("trillsson",):
            return path
        case ("datasets", _, "feature_tables", _):
            return path
        case ("encoders", _, "model") if os.path.isdir(path) or value.startswith((".", "~")):
            return path
    return value


def sections(section: type[Section] = Study, prefix: str = "") -> dict[str, type[Section]]:
    """Every section by its dotted key, with NAME where the user chooses the key."""
    found = {prefix: section}
    for key, field in section.model_fields.items():
        kinds = get_args(field.annotation) or (field.annotation,)
        for kind in kinds:
            if isinstance(kind, type) and issubclass(kind, Section):
                name = f"{prefix}.{key}{'.NAME' if str in kinds else ''}".lstrip(".")
                found |= sections(kind, name)
    return found


def _explain(error: ValidationError) -> Iterator[str]:
    for problem in error.errors():
        keys = [str(key) for key in problem["loc"] if "[" not in str(key)]
        if problem["type"] == "extra_forbidden":
            named = keys[0] in ("datasets", "encoders")
            parent = [keys[0], "NAME", *keys[2:-1]] if named else keys[:-1]
            message = f"unknown key. {suggest(keys[-1], sections()['.'.join(parent)].model_fields)}"
        elif problem["type"] in ("value_error", "missing"):
            message = problem["msg"].removeprefix("Value error, ")
        else:
            message = f"{problem['msg']}, but it is {problem['input']!r}."
        yield f"Config key {'.'.join(keys)}: {message}"


def _check_names(study: Study) -> Iterator[str]:
    datasets = study.datasets.values()
    tables = [name for dataset in datasets for name in dataset.feature_tables]
    slugs = [slug(name) for name in study.datasets]
    for name in study.datasets:
        if slug(name) in RESERVED_DATASETS or slugs.count(slug(name)) > 1:
            yield f"The dataset name '{name}' is taken or has no letter. Rename it."
        if not (study.datasets[name].traits or study.datasets[name].anomaly):
            yield f"There is nothing to do for '{name}'. Name its 'traits', or add 'anomaly: {{}}'."
    for name in [*tables, *study.encoders]:
        if not re.fullmatch(r"\w+", name) or name in (SELECTED, "recording", *RATING_FEATURES):
            yield f"The feature set name '{name}' is taken or has more than letters, digits and _."
    for model in [*study.models, *(study.evaluation.audit_models or [])]:
        if model not in MODELS:
            yield f"Unknown model '{model}'. {suggest(model, MODELS)}"
    listed = [*study.features, *(name for dataset in datasets for name in dataset.features or [])]
    for model, names in study.model_features.items():
        if model not in MODELS or not set(names) <= set(listed):
            yield f"model_features.{model} must name a model, and feature sets under 'features'."
    yield from _check_features(study, study.features, tables)
    for dataset in datasets:
        yield from _check_features(study, dataset.features or [], list(dataset.feature_tables))
        for name in (dataset.anomaly and dataset.anomaly.features) or []:
            if "@" in name:
                yield f"The anomaly study takes no augmented features, so remove '{name}' there."
            elif name not in RATING_FEATURES:
                yield from _check_features(study, [name], list(dataset.feature_tables))
    traits = [trait for dataset in datasets for trait in dataset.trait_names]
    for trait in study.augment.by_trait:
        if slug(trait) not in traits:
            yield f"augment.by_trait names no trait in '{trait}'. {suggest(trait, traits)}"
    for pair in study.evaluation.transfer:
        unknown = [name for name in pair if name not in study.datasets]
        if unknown:
            yield f"evaluation.transfer: no '{unknown[0]}'. {suggest(unknown[0], study.datasets)}"
        elif not set.intersection(*(set(study.datasets[name].trait_names) for name in pair)):
            yield f"evaluation.transfer: '{pair[0]}' and '{pair[1]}' have no trait in common."


def _check_features(study: Study, names: list[str], tables: list[str]) -> Iterator[str]:
    known, augmentations = study.audio_features + tables, [*get_args(Method), "augmented"]
    for parts, augmentation in map(FeatureName.parse, names):
        if augmentation and augmentation not in augmentations:
            yield f"Unknown augmentation '{augmentation}'. {suggest(augmentation, augmentations)}"
        for part in parts:
            if part in RATING_FEATURES:
                yield (
                    f"'{part}' is made of the ratings, so it holds the label and cannot predict a "
                    "trait. List it alone under the dataset's anomaly.features."
                )
            elif part not in known:
                yield f"Unknown feature set '{part}'. {suggest(part, known)}"
            elif part in tables and augmentation:
                yield f"'{part}' is an imported table, so it has no audio to augment."
            elif part == "trillsson" and part not in tables and not study.trillsson:
                yield "The trillsson feature set needs 'trillsson: FOLDER', its SavedModel."
