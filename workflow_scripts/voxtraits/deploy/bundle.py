"""The saved model: model.json and weights.safetensors. Opening it runs no code from them."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load as load_arrays
from safetensors.numpy import save as save_arrays
from sklearn.base import clone

from voxtraits.config.audio import ENCODERS
from voxtraits.config.text import RecognizerSettings
from voxtraits.corpus.labels import LOW_HIGH
from voxtraits.deploy.locations import located_options
from voxtraits.deploy.manifest import (
    FORMAT_VERSION,
    RECOGNIZER,
    Manifest,
    PipelineEntry,
    TraitEntry,
)
from voxtraits.deploy.migration import from_version_1
from voxtraits.deploy.trust import ESTIMATOR, dump_estimator, load_estimator, trusted_plugins
from voxtraits.errors import InputError
from voxtraits.evaluation.pipeline import Pipeline, Stack
from voxtraits.features.recipe import Recipe
from voxtraits.folders import replacing
from voxtraits.models.base import Model
from voxtraits.models.prepare import Preparer
from voxtraits.models.wrapped import Wrapped
from voxtraits.plugins import Plugin, built_ins

MANIFEST, WEIGHTS, CARD = "model.json", "weights.safetensors", "README.md"
NOVELTY_CLIP_SD = 10.0


@dataclass
class TraitModel:
    """`reference` holds the percentiles of the training clips' held-out outputs."""

    entry: TraitEntry
    pipeline: Pipeline | Stack
    reference: np.ndarray


@dataclass
class Bundle:
    manifest: Manifest
    models: dict[str, TraitModel]
    recipes: dict[str, Recipe]
    recognizer: RecognizerSettings | None = None

    @property
    def hears(self) -> bool:
        """Whether it needs audio."""
        return not all(recipe.reads_text for recipe in self.recipes.values())


def novelty(preparer: Preparer, x: np.ndarray) -> np.ndarray:
    """Each row's root mean square z-score against the training features."""
    z = np.nan_to_num((x - preparer.mean_) * preparer.scale_)
    clipped = z.clip(-NOVELTY_CLIP_SD, NOVELTY_CLIP_SD)
    return np.sqrt(np.square(clipped * preparer.weight_).mean(axis=1))


def answers(entry: TraitEntry, output: np.ndarray, clips: np.ndarray | int = 1) -> dict[str, Any]:
    """What a model says for outputs that are each the mean of so many clips.

    `label` is the likeliest class. `probability` is that of high, or of `label` for other classes.
    """
    readout, half = entry.readout, entry.readout.half_width(clips)
    score = readout.score(output) if readout.spread else np.nan
    found: dict[str, Any] = {"probability": np.nan, "label": None}
    if entry.classes:
        chances = readout.probabilities(output)
        found["label"] = np.array(entry.classes)[chances.argmax(axis=1)]
        is_low_high = tuple(entry.classes) == LOW_HIGH
        found["probability"] = chances[:, 1] if is_low_high else chances.max(axis=1)
    return found | {"score": score, "low": score - half, "high": score + half}


def check_destination(folder: Path) -> None:
    """A model may replace another, but nothing else."""
    is_model = (folder / MANIFEST).exists() and (folder / WEIGHTS).exists()
    if folder.exists() and not is_model and (folder.is_file() or any(folder.iterdir())):
        raise InputError(f"{folder} exists and is not a saved model. Name a new folder.")


def save_bundle(folder: Path, bundle: Bundle, card: str) -> None:
    """A model that is there stays until this one is whole."""
    arrays: dict[str, Any] = {}
    for trait, model in bundle.models.items():
        arrays[f"{trait}/reference"] = model.reference
        arrays |= _arrays(trait, model.entry, model.pipeline)
    arrays = {name: np.asarray(value, order="C") for name, value in arrays.items()}
    same = _repeats(arrays)
    weights = save_arrays({name: value for name, value in arrays.items() if name not in same})
    content = bundle.manifest.model_dump(mode="json") | {"same_arrays": same}
    header = {"format_version": FORMAT_VERSION, "checksum": _checksum(content, weights)}
    with replacing(folder) as new:
        (new / WEIGHTS).write_bytes(weights)
        (new / MANIFEST).write_text(json.dumps(header | content, indent=2) + "\n")
        (new / CARD).write_text(card, encoding="utf-8")


def load_bundle(
    folder: Path,
    *,
    trust: bool = False,
    plugins: Mapping[str, Any] | None = None,
    encoders: Mapping[str, str | Path] | None = None,
    device: str = "auto",
) -> Bundle:
    if not (folder / MANIFEST).is_file():
        raise InputError(f"{folder} has no {MANIFEST}. Name a folder such as results/study/model.")
    try:
        manifest, arrays = _read(folder)
        known = built_ins() | trusted_plugins(folder, manifest, arrays, trust, plugins or {})
        models = {t: _restore(t, own, arrays, known) for t, own in manifest.traits.items()}
        entry = manifest.text and manifest.text.recognizer
        entries = manifest.recipes | ({RECOGNIZER: entry} if entry else {})
        options = located_options(entries, folder, encoders or {})
        recognizer = RecognizerSettings(**options[RECOGNIZER]) if entry else None
        recipes = {
            name: Recipe(
                known[own.kind], options[name], device if own.kind in ENCODERS.values() else None
            )
            for name, own in manifest.recipes.items()
        }
    except InputError:
        raise
    except (OSError, ValueError, TypeError, KeyError, SafetensorError) as error:
        raise InputError(f"The model in {folder} is damaged ({error}). Copy it again.") from error
    return Bundle(manifest, models, recipes, recognizer)


def _read(folder: Path) -> tuple[Manifest, dict[str, np.ndarray]]:
    content = dict(json.loads((folder / MANIFEST).read_bytes()))
    version, checksum = content.pop("format_version"), content.pop("checksum", "")
    if version > FORMAT_VERSION:
        raise InputError(
            f"{folder} has format version {version}, and this voxtraits reads up to "
            f"{FORMAT_VERSION}. Upgrade voxtraits."
        )
    weights = (folder / WEIGHTS).read_bytes()
    if _checksum(content, weights) != checksum:
        raise ValueError("its checksum does not match")
    arrays = load_arrays(weights)
    arrays |= {name: arrays[first] for name, first in content.pop("same_arrays", {}).items()}
    if version == 1:
        from_version_1(content, arrays)
    return Manifest.model_validate(content), arrays


def _repeats(arrays: Mapping[str, np.ndarray]) -> dict[str, str]:
    """The first name of each table that comes again, as the training clips do for each trait."""
    first_names, same = dict[object, str](), {}
    for name, value in arrays.items():
        if value.ndim > 1 and value.size:
            key = value.shape, value.dtype, hashlib.sha256(value.data).digest()
            if first_names.setdefault(key, name) != name:
                same[name] = first_names[key]
    return same


def _part(copy: int) -> str:
    """Where the arrays of a model's copy are."""
    return f"model{copy or ''}"


def _arrays(place: str, entry: PipelineEntry, fitted: Pipeline | Stack) -> dict[str, Any]:
    """By their names, which start with the `place`."""
    preparer = fitted.preparer
    arrays = {f"{place}/preparer/{name}": getattr(preparer, name) for name in preparer.state}
    if isinstance(fitted, Stack):
        assert isinstance(entry, TraitEntry)
        for number, member in enumerate(fitted.members):
            arrays |= _arrays(f"{place}/member{number}", entry.members[number], member)
        return arrays
    for copy, model in enumerate(fitted.models):
        own = f"{place}/{_part(copy)}"
        arrays |= {f"{own}/{name}": getattr(model, name) for name in model.state}
        if isinstance(model, Wrapped):
            arrays[f"{own}/{ESTIMATOR}"] = _stored(entry.model, model.estimator_)
    return arrays


def _stored(name: str, estimator: Any) -> np.ndarray:
    try:
        stored = dump_estimator(estimator)
        load_estimator(stored)
    except Exception as error:  # skops raises whatever the estimator's parts raise.
        raise InputError(
            f"The model '{name}' cannot be saved without a pickle ({error}). "
            "Give it functions with names, in place of any lambda or inner function."
        ) from error
    return stored


def _restore(
    trait: str, entry: TraitEntry, arrays: dict[str, np.ndarray], known: Mapping[str, Plugin]
) -> TraitModel:
    own, reference = _pipeline(trait, entry, arrays, known), arrays[f"{trait}/reference"]
    if entry.blend is None:
        return TraitModel(entry, own, reference)
    members = [
        _pipeline(f"{trait}/member{number}", member, arrays, known)
        for number, member in enumerate(entry.members)
    ]
    return TraitModel(entry, Stack(own.preparer, members, entry.blend, entry.readout), reference)


def _pipeline(
    place: str, entry: PipelineEntry, arrays: dict[str, np.ndarray], known: Mapping[str, Plugin]
) -> Pipeline:
    def fill(fitted: Model | Preparer, part: str) -> None:
        vars(fitted).update({name: arrays[f"{place}/{part}/{name}"][()] for name in fitted.state})

    preparer, models = Preparer(clip_sd=entry.clip_sd or np.inf), list[Model]()
    fill(preparer, "preparer")
    for part in map(_part, range(entry.copies)):
        if (stored := arrays.get(f"{place}/{part}/{ESTIMATOR}")) is not None:
            wrapped = Wrapped(_estimator(entry.model, stored))
            wrapped.estimator_ = wrapped.estimator
            models.append(wrapped)
        else:
            models.append(clone(known[entry.model].make()).set_params(**entry.params))
            fill(models[-1], part)
    return Pipeline(preparer, models, entry.readout)


def _estimator(name: str, stored: np.ndarray) -> Any:
    try:
        return load_estimator(stored)
    except (ImportError, AttributeError) as error:
        raise InputError(
            f"The model '{name}' needs code that is missing here: {error}. Install or define it."
        ) from error


def _checksum(content: dict[str, Any], weights: bytes) -> str:
    checksum = hashlib.sha256(json.dumps(content, sort_keys=True).encode())
    checksum.update(weights)
    return checksum.hexdigest()
