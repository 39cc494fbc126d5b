"""voxtraits stage MODULE.FUNCTION --settings FILE --WILDCARD VALUE...: one job of the workflow."""

import argparse
import errno
import gc
import json
import os
import socket
import sys
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from voxtraits.errors import InputError
from voxtraits.workflow.job import Job

WILDCARDS = (
    *("dataset", "features", "trait", "model", "step", "shard", "kind", "part"),
    *("other", "protocol", "experiment", "figure"),
)
# With one thread for linear algebra, the numbers are the same on any number of cores.
STAGE_VARIABLES = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
# Or else pydantic searches every installed package for its own plug-ins.
STAGE_VARIABLES["PYDANTIC_DISABLE_PLUGINS"] = "1"
# Where a run's server listens. See workflow/server.py.
SERVER_VARIABLE = "VOXTRAITS_SERVER"


def add_arguments(command: argparse.ArgumentParser) -> None:
    command.add_argument("name", help="such as training.train")
    command.add_argument("--settings", type=Path, required=True, help="the stage's record")
    command.add_argument("--threads", type=int, default=1)
    for wildcard in WILDCARDS:
        command.add_argument(f"--{wildcard}")
    command.set_defaults(action=stage)


def stage(options: argparse.Namespace) -> None:
    if address := os.environ.get(SERVER_VARIABLE):
        _hand_over(address)
    os.environ |= STAGE_VARIABLES
    job = Job({name: v for name in WILDCARDS if (v := getattr(options, name))}, options.threads)
    settings = json.loads(options.settings.read_bytes())["settings"]
    work = _load(options.name)
    try:
        work(job, **settings)
        job.commit()
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            message = "The disk is full. Free some space and run again; finished work is kept."
            raise InputError(message) from error
        raise
    finally:
        job.clean_up()


def _hand_over(address: str) -> None:
    """Have the server run this command, and exit as its job does. Returns if it is not ready."""
    with socket.socket(socket.AF_UNIX) as server:
        try:
            server.connect(address)
        except OSError:
            return
        socket.send_fds(server, [b"."], [sys.stdout.fileno(), sys.stderr.fileno()])
        call = {"argv": sys.argv, "variables": dict(os.environ), "folder": os.getcwd()}
        server.sendall(f"{json.dumps(call)}\n".encode())
        # A job that a signal has ended has that signal's number, negated.
        sys.exit(abs(int(server.recv(8) or 1)))


def _load(name: str) -> Callable[..., None]:
    """The stage's function, which makes its settings from their JSON by its annotations."""
    # The garbage collector would only slow the imports.
    gc.disable()
    from pydantic import validate_call

    module, _, function = name.partition(".")
    work = getattr(import_module(f"voxtraits.workflow.stages.{module}"), function)
    gc.freeze()
    gc.enable()
    return validate_call(config={"arbitrary_types_allowed": True})(work)
