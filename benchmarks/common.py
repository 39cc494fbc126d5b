"""What the benchmarks share. Each measures both sides of its ratio in one run."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import yaml

# With these, PyTorch, oneDNN, MKL and OpenBLAS run as on a CPU that has nothing newer.
ONLY_AVX2 = {
    "ATEN_CPU_CAPABILITY": "avx2",
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    "OPENBLAS_CORETYPE": "Haswell",
}


@dataclass
class Cost:
    """`megabytes` is the peak of the largest single process."""

    wall: float
    cpu: float
    megabytes: float

    def __str__(self):
        return f"{self.wall:.1f} s wall, {self.cpu:.1f} s CPU, {self.megabytes:.0f} MB"


def data():
    if not os.environ.get("VOXTRAITS_DATA"):
        sys.exit("Skipped: VOXTRAITS_DATA, the folder of real corpora, is not set.")
    return Path(os.environ["VOXTRAITS_DATA"]).absolute()


def spc_files():
    return sorted((data() / "spc/Audio_clips").glob("*.wav"))


def cpu_seconds(function, *arguments):
    """The CPU time of a call in this process, and its result."""
    start = time.process_time()
    result = function(*arguments)
    return time.process_time() - start, result


def measure(*command, cwd=None, env=None):
    start = time.perf_counter()
    with (Path(cwd or ".") / "benchmark.log").open("a") as log:
        process = subprocess.Popen(
            list(map(str, command)), cwd=cwd, stdout=log, stderr=log, env=os.environ | (env or {})
        )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed. See {log.name}.")
    return Cost(
        time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024
    )


def workspace(name):
    """A new, empty folder."""
    folder = Path(__file__).absolute().parent / "runs" / f"{name}-{time.strftime('%Y%m%d-%H%M%S')}"
    folder.mkdir(parents=True)
    return folder


def run(folder, config, *arguments):
    """The workflow on two cores."""
    folder.mkdir(exist_ok=True)
    (folder / "study.yaml").write_text(yaml.safe_dump(config))
    return measure(sys.executable, "-m", "voxtraits", "run", *arguments, "--cores", 2, cwd=folder)


def real_corpus(name, config="config.yaml", own=None, **keys):
    """The SPC or the learners, with further keys of the dataset's `own` and of the config.

    Their features are kept.
    """
    import voxtraits as vt

    datasets = {
        "spc": {"reader": "spc", "path": data() / "spc"},
        "learners": {
            "recordings": data() / "learners/recordings.csv",
            "scores": data() / "learners/speaker_scores.csv",
            "traits": ["fluency", "prosody", "pronunciation"],
        },
    }
    cache = Path(__file__).absolute().parent / "runs" / "cache"
    return vt.read_corpus(
        config, name, datasets={name: datasets[name] | (own or {})}, cache=cache, **keys
    )
