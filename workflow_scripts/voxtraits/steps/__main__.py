"""Run one step: python -m voxtraits.steps FILES CALL, both JSON from the rule's params."""

import errno
import gc
import json
import os
import shutil
import sys
from pathlib import Path

from pydantic import validate_call

from voxtraits.errors import InputError
from voxtraits.registry import load

MARK = "Error: "


def run(files: dict[str, dict[str, str]], call: dict[str, object]) -> None:
    """Outputs get their names only once all of them are whole."""
    outputs = {name: Path(path) for name, path in files["output"].items()}
    partial = {
        name: path.with_name(f".{path.stem}.{os.getpid()}{path.suffix}")
        for name, path in outputs.items()
    }
    step = validate_call(load(f"steps.{call.pop('step')}"))
    call.pop("stamp")
    try:
        step(**call, **files["arguments"], **partial)
        for name, path in outputs.items():
            partial[name].replace(path)
    finally:
        for path in partial.values():
            shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)


def main() -> None:
    # Most jobs are short, and collecting garbage during imports and at exit is a fifth of them.
    gc.set_threshold(200_000)
    try:
        run(*map(json.loads, sys.argv[1:]))
    except InputError as error:
        sys.exit("\n".join(MARK + line for line in str(error).splitlines()))
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        sys.exit(f"{MARK}The disk is full. Free some space and run again; finished work is kept.")
    gc.freeze()


if __name__ == "__main__":
    main()
