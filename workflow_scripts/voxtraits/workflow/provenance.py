"""What a study's results were made from: settings, inputs, code and libraries."""

import os
import platform
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from voxtraits import __version__
from voxtraits.config.study import Study
from voxtraits.fingerprint import code_stamp, content_hash, digest
from voxtraits.plugins import PACKAGE
from voxtraits.workflow.hashes import Hashes
from voxtraits.workflow.plan import Plan
from voxtraits.workflow.record import STAGES


def listing(plan: Plan) -> str:
    """Changes with the list of recordings, and never with a score or with where they are."""
    rows = [recording.unlocated() for recording in plan.recordings]
    return digest(rows, plan.listing and plan.listing.reader.skipped)


def audio(plan: Plan, hashes: Hashes) -> str:
    """Of the recordings, and any files of their turns."""
    return digest(hashes.of_files([*plan.sizes, *plan.turn_files]))


def transcripts(plan: Plan) -> str:
    """Of the participants' words in those that the user has, and of who shares which."""
    found, places = plan.transcripts.found, dict[str, int]()
    rows = [
        (name, own.source, places.setdefault(own.place, len(places)), own.lines)
        for name, own in found.items()
    ]
    return digest(rows, plan.transcripts.lacking)


def templates() -> str:
    return content_hash(PACKAGE / "report" / "templates")


def of_study(study: Study, plans: Mapping[str, Plan], hashes: Hashes) -> dict[str, Any]:
    """The content of provenance.json."""
    plugins = {each.name: each for plan in plans.values() for each in plan.plugins}
    code = code_stamp(*STAGES, "voxtraits.workflow.run", *(p.source for p in plugins.values()))
    grids = {model: plan.learner(model).grid for plan in plans.values() for model in plan.models}
    return {
        "voxtraits": __version__,
        "python": platform.python_version(),
        "settings": _mark_paths(study.model_dump() | {"grids": grids}),
        "inputs": {plan.name: _inputs(plan, hashes) for plan in plans.values()},
        "code": digest(code.modules),
        "plugins": {name: digest(p.own_code()) for name, p in plugins.items() if not p.is_built_in},
        "libraries": code.libraries,
    }


def _inputs(plan: Plan, hashes: Hashes) -> dict[str, Any]:
    """Each table's SHA-256, and one hash each over the audio files and any transcripts."""
    tables = [
        {"file": table.path, "sha256": hashes.of(table.path)}
        if table.path.is_file()
        else {"file": table.path, "content": digest(table.columns)}
        for table in plan.score_tables
    ]
    for files in map(plan.dataset.feature_tables.__getitem__, plan.tables):
        tables += [{"file": path, "sha256": hashes.of(path)} for path in files]
    inputs = {"tables": tables, "audio_files": len(plan.sizes), "audio": audio(plan, hashes)}
    return inputs | ({"transcripts": transcripts(plan)} if plan.text_sets else {})


def _mark_paths(value: Any) -> Any:
    """As a `Path`, a location does not count as a change when the study moves."""
    if isinstance(value, dict):
        return {key: _mark_paths(item) for key, item in value.items()}
    return Path(value) if isinstance(value, str) and os.path.isabs(value) else value
