"""A process that does a run's imports once, and forks a copy of itself for each local job.

Most jobs are a tenth of a second of work behind a second or more of imports. A forked job is still
a process of its own, with the arguments, variables, folder and log of the command that it stands
for. Where no server answers, as on a cluster, that command does the work itself.
"""

import atexit
import gc
import json
import os
import shutil
import socket
import subprocess
import sys
from collections.abc import Sequence
from importlib import import_module
from multiprocessing import get_context
from multiprocessing.connection import wait
from socketserver import ForkingMixIn, StreamRequestHandler, UnixStreamServer
from tempfile import mkdtemp

from voxtraits.cli import main
from voxtraits.cli.stage import SERVER_VARIABLE, STAGE_VARIABLES
from voxtraits.fingerprint import code_stamp

# The allocator keeps large blocks for reuse, instead of getting fresh pages for every array.
ALLOCATOR = dict.fromkeys(["MALLOC_MMAP_THRESHOLD_", "MALLOC_TRIM_THRESHOLD_"], str(2**28))
# Or else an import that looks for a GPU starts CUDA, which no forked job could then use.
LEAVE_CUDA = {"PYTORCH_NVML_BASED_CUDA_CHECK": "1"}
# Ended jobs are collected this often, and only then does their time count as the run's.
REAP_SECONDS = 0.05


def start_server(modules: Sequence[str]) -> None:
    """For the jobs that this process starts. It ends with this process."""
    # Only its owner can enter the folder.
    folder = mkdtemp(prefix="voxtraits-")
    address = os.path.join(folder, "jobs")
    server = subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, address, *modules],
        env=os.environ | STAGE_VARIABLES | ALLOCATOR | LEAVE_CUDA,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    os.environ[SERVER_VARIABLE] = address

    def stop() -> None:
        server.terminate()
        server.wait()
        shutil.rmtree(folder, ignore_errors=True)

    atexit.register(stop)


def serve(address: str, modules: Sequence[str]) -> None:
    """Until its input closes. Nothing is computed here, so no pool of threads is lost in a fork."""
    gc.disable()
    for module in modules:
        import_module(module)
    # Jobs stamp the code behind their cache's keys, and find it parsed.
    code_stamp(*(module for module in modules if module.startswith("voxtraits.")))
    gc.freeze()
    gc.enable()
    with _Server(address, _Handler) as server:
        given = sys.stdin.fileno()
        while given not in (ready := wait([server.fileno(), given], REAP_SECONDS)):
            if ready:
                server.handle_request()
            server.service_actions()
        shutil.rmtree(os.path.dirname(address))


class _Server(ForkingMixIn, UnixStreamServer):
    # Snakemake decides how many jobs run at once.
    max_children = request_queue_size = 4096
    block_on_close = False


class _Handler(StreamRequestHandler):
    def handle(self) -> None:
        """Run one job, end it if its command is killed, and answer with its exit code."""
        self.server.server_close()
        streams = socket.recv_fds(self.connection, 1, 2)[1]
        job = get_context("fork").Process(
            target=_become, args=[streams], kwargs=json.loads(self.rfile.readline())
        )
        job.start()
        wait([job.sentinel, self.connection])
        job.kill()
        job.join()
        self.wfile.write(str(job.exitcode).encode())


def _become(streams: list[int], argv: list[str], variables: dict[str, str], folder: str) -> None:
    for given, own in zip(streams, (sys.stdout, sys.stderr), strict=True):
        os.dup2(given, own.fileno())
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(variables)
    del os.environ[SERVER_VARIABLE]
    sys.argv = argv
    main()


if __name__ == "__main__":
    serve(sys.argv[1], sys.argv[2:])
