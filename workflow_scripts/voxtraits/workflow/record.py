"""A stage's record: its settings, and the hashes of its code and of the user's files.

The record is an input of the stage's rule, and is written only when it changes. That is what
reruns a job, so nothing depends on what Snakemake remembers in .snakemake/.
"""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter
from pydantic_core import to_jsonable_python

from voxtraits.fingerprint import code_stamp, digest

STAGES = [
    f"voxtraits.workflow.stages.{file.stem}"
    for file in sorted(Path(__file__).with_name("stages").glob("[!_]*.py"))
]


@dataclass
class Stage:
    """What a stage of `module` under stages/ is told. It gets no other settings than these.

    `inputs` are the hashes of what it reads outside results/. `loads` has the code that it runs
    but does not import. `is_incomplete` reruns it for a missing file that Snakemake cannot see.
    """

    module: str
    settings: dict[str, Any] = field(default_factory=dict)
    inputs: dict[str, str] = field(default_factory=dict)
    loads: Sequence[str | Path] = ()
    is_incomplete: bool = False

    def record(self, environment: str = "") -> dict[str, Any]:
        """Its `key` leaves out where files are, so that a study can move."""
        code = code_stamp(f"voxtraits.workflow.stages.{self.module}", *self.loads)
        settings = TypeAdapter(Any).dump_python(self.settings)
        # The order of a mapping can matter, as that of the traits does.
        ordered = json.dumps(settings, default=digest)
        return {
            "key": digest(ordered, self.inputs, code.key, environment),
            "settings": to_jsonable_python(settings),
            "inputs": self.inputs,
            "code": digest(code.modules),
            "libraries": code.libraries,
        }


def read_record(path: Path) -> dict[str, Any]:
    """Empty where there is none, or a damaged one."""
    with suppress(OSError, ValueError, TypeError):
        return dict(json.loads(path.read_bytes()))
    return {}


def write_record(path: Path, record: dict[str, Any], *, keep_time: bool = False) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(f".{os.getpid()}")
    partial.write_text(json.dumps(record, indent=1) + "\n")
    if keep_time:
        status = path.stat()
        os.utime(partial, ns=(status.st_atime_ns, status.st_mtime_ns))
    partial.replace(path)
