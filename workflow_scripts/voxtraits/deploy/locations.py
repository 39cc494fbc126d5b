"""The files and folders that a saved model's feature sets read, wherever the study is now."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from voxtraits.deploy.manifest import RecipeEntry
from voxtraits.errors import InputError, suggest


def nearby_files(files: Mapping[str, Path], folder: Path) -> dict[str, str]:
    return {key: os.path.relpath(path, folder.resolve()) for key, path in files.items()}


def located_options(
    entries: Mapping[str, RecipeEntry], folder: Path, encoders: Mapping[str, str | Path]
) -> dict[str, dict[str, Any]]:
    """By feature set. `encoders` has the folders that the user names."""
    known = [name for name, entry in entries.items() if _is_local_encoder(entry)]
    for name in encoders.keys() - set(known):
        advice = suggest(name, known) if known else "It needs none."
        raise InputError(
            f"The model in {folder} has no encoder from a folder called '{name}'. {advice}"
        )
    found = {}
    for name, entry in entries.items():
        options = found[name] = dict(entry.options)
        for key, path in entry.nearby.items():
            moved = os.path.normpath(folder.resolve() / path)
            if os.path.exists(moved) and not os.path.exists(options[key]):
                options[key] = moved
        if name in encoders:
            options["model"] = os.path.abspath(encoders[name])
        if name in known and not os.path.isdir(place := options["model"]):
            raise InputError(
                f"The encoder '{name}' is not in {place}. Say where it is with --encoder "
                f"{name}=FOLDER, or encoders={{'{name}': ...}} in Python."
            )
    return found


def _is_local_encoder(entry: RecipeEntry) -> bool:
    """Its `revision` is the hash of its files, so no other can take its place."""
    return "revision" in entry.options and os.path.isabs(entry.options.get("model", ""))
