"""Pin down an extractor before any shard runs."""

from importlib.metadata import version
from pathlib import Path
from typing import Any

from voxtraits.features.pretrained import locate
from voxtraits.steps.files import write_json

LIBRARIES = {"encoder": "transformers", "prosody": "praat-parselmouth", "trillsson": None}


def resolve(kind: str, options: dict[str, Any], recipe: Path) -> None:
    """Download the weights, if there are any, and pin their revision."""
    if "model" in options:
        options["revision"] = locate(options["model"], options.get("revision"))[1]
    library = LIBRARIES.get(kind, "opensmile")
    write_json(
        recipe,
        {
            "kind": kind,
            "options": options,
            "version": f"{library} {version(library)}" if library else "",
        },
    )
