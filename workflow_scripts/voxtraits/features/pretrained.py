"""What all pretrained encoders share: getting the weights, and feeding them audio."""

import json
import math
import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import numpy as np
import soxr

from voxtraits.audio.spans import windows
from voxtraits.errors import InputError
from voxtraits.features.base import Extractor
from voxtraits.features.source import SPEECH
from voxtraits.fingerprint import content_hash

RATE = 16000
CHUNK_SECONDS = 30
# The first that a model has is taken. A hub may hold the same weights in several forms.
WEIGHT_FILES = [
    ["model.safetensors"],
    ["model-*.safetensors", "model.safetensors.index.json"],
    ["pytorch_model.bin"],
    ["pytorch_model-*.bin", "pytorch_model.bin.index.json"],
]
DEPTH_KEYS = ("encoder_layers", "num_hidden_layers", "n_layers")
TOKENIZER_FILES = ["tokenizer.json", "vocab.*", "merges.txt", "*.model", "*tokens*.json"]


class Role(NamedTuple):
    """What a model is for: its `title`, its config `key`, and the files that it needs."""

    title: str
    key: str
    files: tuple[str, ...]


SPEECH_ENCODER = Role("encoder", "encoders", ("preprocessor_config.json",))
TEXT_ENCODER = Role("encoder", "encoders", ("tokenizer.json",))
RECOGNIZER = Role(
    "recognizer",
    "recognizer",
    ("preprocessor_config.json", "generation_config.json", "tokenizer.json"),
)


class Pretrained(Extractor):
    """An extractor with the options `model` and `revision`."""

    pretrained = True
    source = SPEECH
    role: ClassVar[Role] = SPEECH_ENCODER
    # By a part of the model's name.
    citations: ClassVar[dict[str, str]] = {}

    @classmethod
    def pin(cls, options: Mapping[str, Any]) -> dict[str, Any]:
        """More `layers` than the model has are all of them, and are then recorded so."""
        folder, revision = locate(options["model"], options.get("revision"), cls.role)
        has_fewer = options.get("layers") and options["layers"] > _depth(folder)
        return {"revision": revision} | ({"layers": None} if has_fewer else {})

    @classmethod
    def megabytes(cls, options: Mapping[str, Any]) -> float:
        return loaded_megabytes(locate(options["model"], options["revision"], cls.role)[0])

    @classmethod
    def cite(cls, options: Mapping[str, Any]) -> str:
        name = str(options["model"]).lower()
        return next((text for part, text in cls.citations.items() if part in name), "")


def locate(
    model: str | Path, revision: str | None = None, role: Role = SPEECH_ENCODER
) -> tuple[Path, str]:
    """The weights' folder, downloaded if need be, and their commit or, for a folder, their hash.

    A commit that was downloaded before needs no network.
    """
    model = str(model)
    if Path(model).is_dir() or Path(model).is_absolute():
        found = _hash_folder(Path(model))
        if revision and revision != found:
            raise InputError(f"The files in {model} are not those of revision {revision}.")
        return Path(model), found

    from huggingface_hub import snapshot_download, try_to_load_from_cache
    from huggingface_hub.utils.tqdm import disable_progress_bars

    try:
        if revision and re.fullmatch(r"[0-9a-f]{40}", revision):
            file = try_to_load_from_cache(model, "config.json", revision=revision)
            if isinstance(file, str) and _is_whole(Path(file).parent, role):
                return Path(file).parent, revision
        disable_progress_bars()
        for weights, *index in WEIGHT_FILES:
            patterns = ["*config.json", weights, *index]
            patterns += TOKENIZER_FILES if "tokenizer.json" in role.files else []
            folder = Path(snapshot_download(model, revision=revision, allow_patterns=patterns))
            if any(folder.glob(weights)):
                return folder, folder.name
    except Exception as error:  # The hub's client raises unrelated types for network trouble.
        raise InputError(
            f"The {role.title} '{model}' could not be downloaded ({str(error).splitlines()[0]}). "
            f"Check its name, the network and the disk, or name a folder under '{role.key}:'."
        ) from error
    raise InputError(f"'{model}' has no PyTorch weights. Name another under '{role.key}:'.")


def check_loaded(model: str, missing: Collection[str]) -> None:
    """The library fills what a file lacks with random numbers."""
    if missing:
        raise InputError(
            f"The model '{model}' lacks {len(missing)} of its weights, such as {min(missing)}. "
            "Save the whole model with save_pretrained, and not a part or a compiled or wrapped "
            "one."
        )


def loaded_megabytes(folder: Path) -> float:
    """A file in half precision is mapped, and also held in full precision."""
    return 3 * sum(file.stat().st_size for file in _weight_files(folder)) / 1e6


def _depth(folder: Path) -> float:
    """Without the seconds that importing transformers takes. Loading reports a faulty file."""
    with suppress(OSError, ValueError):
        config = json.loads((folder / "config.json").read_bytes())
        return next((config[key] for key in DEPTH_KEYS if key in config), math.inf)
    return math.inf


def _weight_files(folder: Path) -> list[Path]:
    """Those that are loaded, or would be if they were there."""
    for weights, *index in WEIGHT_FILES:
        if index and (folder / index[0]).exists():
            names = json.loads((folder / index[0]).read_bytes())["weight_map"].values()
            return [folder / name for name in set(names)]
        if (folder / weights).exists():
            return [folder / weights]
    return []


def _is_whole(folder: Path, role: Role) -> bool:
    """A cache may hold only the files that another program asked for."""
    weights = _weight_files(folder)
    return bool(weights) and all(f.exists() for f in [*map(folder.joinpath, role.files), *weights])


def _hash_folder(folder: Path) -> str:
    if not folder.is_dir():
        raise InputError(f"The encoder's folder {folder} does not exist.")
    for file in [*folder.glob("*.safetensors"), *folder.glob("*.bin")]:
        if file.stat().st_size < 1000 and file.read_bytes().startswith(b"version https://git-lfs"):
            raise InputError(
                f"{file} is a Git LFS pointer, and not the weights. Run 'git lfs pull' there."
            )
    return content_hash(folder)[:40]


def in_chunks(
    samples: np.ndarray, rate: int, window_seconds: float | None = None
) -> list[np.ndarray]:
    """At the encoders' rate: windows, or else equal chunks of up to 30 s. Nothing is padded."""
    samples = samples if rate == RATE else soxr.resample(samples, rate, RATE)
    if not window_seconds:
        return np.array_split(samples, math.ceil(len(samples) / (CHUNK_SECONDS * RATE)))
    size = round(window_seconds * RATE)
    return [samples[round(start) :][:size] for start, _ in windows(len(samples), size)]
