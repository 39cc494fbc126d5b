"""What the Snakefile and the rules call while the DAG is built. Nothing heavy is imported."""

import fcntl
import json
import math
import os
import shlex
import sys
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from voxtraits.config.study import Study, load_study
from voxtraits.errors import InputError
from voxtraits.fingerprint import PACKAGE, code_digest, digest
from voxtraits.plan import Plan, make_plans

Setting = Any  # A value, or a function of the wildcards that returns one.
MAX_THREADS = 16
# One BLAS thread keeps the numbers the same on any number of cores. The allocator keeps large
# blocks for reuse, instead of getting fresh pages from the system for every array.
ENVIRONMENT = (
    "OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 MKL_NUM_THREADS=1 "
    "MALLOC_MMAP_THRESHOLD_=268435456 MALLOC_TRIM_THRESHOLD_=268435456"
)


def prepare(files: list[str], config: dict[str, Any]) -> tuple[Study, dict[str, Plan]]:
    """The checked config and the plans, or an exit with the mistakes and no traceback."""
    try:
        study = load_study([Path(file) for file in files], config)
        return study, make_plans(study)
    except InputError as error:
        stop(str(error))
        raise


def stop(message: str) -> None:
    # Snakemake would print a traceback for any exception, even SystemExit.
    print("\n".join(f"Error: {line}" for line in message.splitlines()), file=sys.stderr, flush=True)
    os._exit(1)


def launcher(conda: bool, *, threaded: bool = False) -> Callable[..., str]:
    """The command that starts a step on a rule's named files, and on its threads if `threaded`.

    Inputs named `after` only order jobs. Nothing in this command causes a rerun.
    """
    python = shlex.quote(sys.executable)
    if conda:
        # The environment is to see this package, but not the packages installed beside it.
        link = Path(".snakemake", "package", digest(str(PACKAGE)), "voxtraits").absolute()
        if not link.exists():
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(PACKAGE)
        python = f"PYTHONPATH={shlex.quote(str(link.parent))} python"

    def launch(wildcards: Any, input: Any, output: Any, threads: int) -> str:
        arguments = {name: paths for name, paths in input.items() if name != "after"}
        arguments |= {"threads": threads} if threaded else {}
        files = json.dumps({"arguments": arguments, "output": dict(output.items())})
        return f"{ENVIRONMENT} {python} -P -m voxtraits.steps {shlex.quote(files)}"

    return launch


def step(
    name: str, /, uses: Setting = (), watch: Setting = "", **settings: Setting
) -> Callable[[Any], str]:
    """A rule's call. It reruns when that changes: a setting, `watch`, or the code of the step
    and of the registry entries that it `uses`."""

    def call(wildcards: Any) -> str:
        def value(setting: Setting) -> Any:
            return setting(wildcards) if callable(setting) else setting

        stamp = digest(_code(f"steps.{name}", *value(uses)), value(watch))
        values = {key: value(setting) for key, setting in settings.items()}
        return json.dumps({"step": name, "stamp": stamp} | to_jsonable_python(values))

    return call


_code = cache(code_digest)


def shard_threads(plans: Mapping[str, Plan], cores: int | None) -> Callable[[Any], int]:
    """Enough threads for a dataset's shards to fill the cores."""
    return lambda w: min(math.ceil((cores or 1) / plans[w.dataset].shards), MAX_THREADS)


def growing(
    plans: Mapping[str, Plan], base: float, per_thousand: Setting = 0, *, sharded: bool = False
) -> Callable[..., int]:
    """A resource that follows the number of recordings, and doubles with each retry."""

    def amount(wildcards: Any, attempt: int) -> int:
        rate = per_thousand(wildcards) if callable(per_thousand) else per_thousand
        plan = plans[wildcards.dataset]
        size = plan.size / (plan.shards if sharded else 1)
        return int(math.ceil(base + rate * size / 1000) * 2 ** (attempt - 1))

    return amount


@cache
def lock() -> object:
    """Keep a second run out. Unlike Snakemake's lock, this one dies with a killed process."""
    handle = Path(".snakemake", "voxtraits.lock").open("w")  # noqa: SIM115
    try:
        fcntl.lockf(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        stop("Another run is using this folder. Wait for it, or work in another with -d.")
    return handle
