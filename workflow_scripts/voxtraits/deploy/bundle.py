"""The saved model: model.json and weights.safetensors. Opening it runs no code."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, ValidationError
from safetensors import SafetensorError
from safetensors.numpy import load as load_arrays
from safetensors.numpy import save as save_arrays

from voxtraits.config.audio import Preprocess
from voxtraits.errors import InputError
from voxtraits.evaluation.pipeline import Pipeline
from voxtraits.features.extract import Recipe
from voxtraits.models.prepare import Preparer
from voxtraits.registry import MODELS, load

FORMAT_VERSION = 1
MANIFEST, WEIGHTS = "model.json", "weights.safetensors"
# A clip is unlike the training data beyond this multiple of the training clips' 99th percentile.
NOVELTY_MARGIN = 1.2
NOVELTY_CLIP_SD = 10.0


class TraitEntry(BaseModel):
    name: str
    features: list[str]
    model: str
    params: dict[str, Any]
    clip_sd: float | None
    slope: float
    intercept: float
    novelty_limit: float
    beats_chance: bool


class Manifest(BaseModel):
    dataset: str
    synthetic: bool
    sample_rate: int
    preprocess: Preprocess
    seconds: tuple[float, float]
    recipes: dict[str, Recipe]
    traits: dict[str, TraitEntry]


@dataclass
class TraitModel:
    """`reference` holds the percentiles of the training clips' held-out margins."""

    entry: TraitEntry
    pipeline: Pipeline
    reference: np.ndarray


def novelty(preparer: Preparer, x: np.ndarray) -> np.ndarray:
    """Each row's root mean square z-score against the training features."""
    z = np.nan_to_num((x - preparer.mean_) * preparer.scale_).clip(
        -NOVELTY_CLIP_SD, NOVELTY_CLIP_SD
    )
    return np.sqrt(np.square(z * preparer.weight_).mean(axis=1))


def save_bundle(folder: Path, manifest: Manifest, models: Mapping[str, TraitModel]) -> None:
    arrays = {}
    for trait, model in models.items():
        arrays[f"{trait}/reference"] = model.reference
        for part in ("preparer", "model"):
            fitted = getattr(model.pipeline, part)
            arrays |= {f"{trait}/{part}/{name}": getattr(fitted, name) for name in fitted.state}
    weights = save_arrays({name: np.array(value, order="C") for name, value in arrays.items()})
    content = manifest.model_dump(mode="json")
    header = {"format_version": FORMAT_VERSION, "checksum": _checksum(content, weights)}
    folder.mkdir(parents=True, exist_ok=True)
    (folder / WEIGHTS).write_bytes(weights)
    (folder / MANIFEST).write_text(json.dumps(header | content, indent=2) + "\n")


def load_bundle(folder: Path) -> tuple[Manifest, dict[str, TraitModel]]:
    if not (folder / MANIFEST).is_file():
        raise InputError(f"{folder} has no {MANIFEST}. Name a folder such as results/study/model.")
    try:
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
        manifest, arrays = Manifest.model_validate(content), load_arrays(weights)
        return manifest, {t: _restore(t, entry, arrays) for t, entry in manifest.traits.items()}
    except InputError:
        raise
    except (OSError, ValueError, TypeError, KeyError, ValidationError, SafetensorError) as error:
        raise InputError(f"The model in {folder} is damaged ({error}). Copy it again.") from error


def _restore(trait: str, entry: TraitEntry, arrays: dict[str, np.ndarray]) -> TraitModel:
    preparer = Preparer(clip_sd=entry.clip_sd or np.inf)
    model = load(MODELS[entry.model])(**entry.params)
    for part, fitted in (("preparer", preparer), ("model", model)):
        vars(fitted).update({name: arrays[f"{trait}/{part}/{name}"][()] for name in fitted.state})
    pipeline = Pipeline(preparer, model, entry.slope, entry.intercept)
    return TraitModel(entry, pipeline, arrays[f"{trait}/reference"])


def _checksum(content: dict[str, Any], weights: bytes) -> str:
    checksum = hashlib.sha256(json.dumps(content, sort_keys=True).encode())
    checksum.update(weights)
    return checksum.hexdigest()
