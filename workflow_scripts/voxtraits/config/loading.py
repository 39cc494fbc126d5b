"""From config files, or keywords in a notebook, to a checked `Study`."""

import os
from collections.abc import Iterator, Sequence
from functools import reduce
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from voxtraits.config.checks import check_names
from voxtraits.config.messages import explain
from voxtraits.config.study import Study, merge
from voxtraits.config.text import KEYWORDS
from voxtraits.errors import InputError, Problems
from voxtraits.plugins import READER, find

CHOOSE = "CHOOSE "


def load_study(
    files: Sequence[Path], changes: dict[str, Any] | None = None, problems: Problems | None = None
) -> Study:
    """Read and check config files, of which later ones win, and `changes` over them all.

    Given `problems`, unknown keys and names are added to them, so that the data can be checked too.
    """
    contents = {Path(file): _read(Path(file)) for file in files}
    data = reduce(merge, [*contents.values(), changes or {}])
    Problems(_open_choices(data)).raise_any()
    data = _anchor(data, contents)
    data["datasets"] = _with_reader_defaults(data)
    found = Problems()
    for extra in ("forbid", "ignore"):
        try:
            study = Study.model_validate(data, extra=extra)
            break
        except ValidationError as error:
            found += explain(error, Study)
    else:
        found.raise_any()
    found += check_names(study)
    if problems is None:
        found.raise_any()
    else:
        problems += found
    return study


class _Loader(yaml.SafeLoader):
    """PyYAML's own would drop the first of two equal keys."""

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        seen = set()
        for key, _ in node.value:
            if (name := str(key.value)) in seen:
                problem = f"the key '{name}' is given twice. Join the two, or remove the one"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            seen.add(name)
        return node


def _open_choices(value: Any, key: str = "") -> Iterator[str]:
    """What `init` could not tell from the data."""
    if isinstance(value, dict):
        for name, item in value.items():
            yield from _open_choices(item, f"{key}.{name}".lstrip("."))
    elif isinstance(value, list):
        for item in value:
            yield from _open_choices(item, key)
    elif isinstance(value, str) and value.startswith(CHOOSE):
        yield f"Config key {key} is still to be chosen. Replace its text: {value}"


def _read(path: Path) -> dict[str, Any]:
    try:
        data = yaml.load(path.read_bytes(), _Loader) or {}
    except (OSError, yaml.YAMLError) as error:
        raise InputError(
            f"{path} cannot be read as YAML: {' '.join(str(error).split())}"
        ) from error
    if not isinstance(data, dict):
        raise InputError(f"{path} must hold keys and values, such as 'datasets:'.")
    return data


def _with_reader_defaults(data: dict[str, Any]) -> Any:
    """The datasets, each over its reader's defaults. Mistakes are left for the checks."""
    datasets, plugins = data.get("datasets") or {"demo": {"reader": "demo"}}, data.get("plugins")
    if not isinstance(datasets, dict):
        return datasets

    def completed(dataset: Any) -> Any:
        if not isinstance(dataset, dict):
            return dataset
        name = dataset.get("reader", "folder" if dataset.get("pattern") else "table")
        declared = {k: str(v) for k, v in plugins.items()} if isinstance(plugins, dict) else {}
        try:
            defaults = find(str(name), READER, declared).load().defaults
        except InputError:
            defaults = {}
        keys = defaults | dataset | {"reader": name}
        if isinstance(own := keys.get("preprocess"), dict):
            # A corpus that needs no detection needs none under other steps either.
            speech = defaults.get("preprocess", {}).get("speech", True)
            keys["preprocess"] = {"speech": speech} | own
        return keys

    return {name: completed(dataset) for name, dataset in datasets.items()}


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
    if isinstance(value, list) and {"scores", "feature_tables", "transcripts"} & set(keys[2:3]):
        own = [file for file, data in files.items() if data == value]
        return [_anchor(item, dict.fromkeys(own, item), keys) for item in value]
    if not isinstance(value, str | Path):
        return value
    folder = next((file.parent for file in reversed(files) if files[file] == value), Path())
    value = str(value)
    path = os.path.abspath(folder / os.path.expanduser(value.replace("\\", "/")))
    match keys:
        case ("datasets", _, "path" | "recordings" | "scores") | ("trillsson",):
            return path
        case ("datasets", _, "turns"):
            return "auto" if value.lower() == "auto" else path
        case ("datasets", _, "transcripts"):
            return value.lower() if value.lower() in KEYWORDS else path
        case ("datasets", _, "feature_tables", _):
            return path
        case ("encoders", _, "model") | ("recognizer", "model") if os.path.isdir(
            path
        ) or value.startswith((".", "~")):
            return path
        case ("plugins", _) if ".py:" in value:
            return path
        case ("feature_options", _, _) if {".", "/"} & set(value) and os.path.exists(path):
            return path
    return value
