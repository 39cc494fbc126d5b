"""Small corpora and workflow runs that several tests share."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from voxtraits.corpus.demo import utterance
from voxtraits.evaluation.task import Task

ROOT = Path(__file__).parents[1]
RATE = 16000
SMALL_DEMO = {
    "datasets": {
        "demo": {
            "reader": "demo",
            "speakers": 16,
            "traits": ["extraversion"],
            "preprocess": {},
            "anomaly": None,
        }
    },
    "features": ["egemaps"],
    "models": ["ridge"],
}


def speech(seed=0):
    """About 2.5 s of a synthetic voice."""
    return utterance(np.zeros(5), False, False, np.random.default_rng(seed)).astype(np.float32)


def make_task(speakers=30, signal=1.5, seed=0, width=5):
    """Labels by speaker, and one to four clips each."""
    rng = np.random.default_rng(seed)
    who = np.arange(speakers).repeat(rng.integers(1, 5, speakers))
    target = rng.permutation(np.linspace(-1.7, 1.7, speakers))[who]
    x = rng.normal(size=(speakers, width))[who] + 0.5 * rng.normal(size=(len(who), width))
    x[:, :2] += signal * target[:, None]
    names = {"clip": [f"c{i}" for i in range(len(who))], "speaker": [f"s{i}" for i in who]}
    return Task(pd.DataFrame(names | {"target": target, "label": (target > 0).astype(int)}), x)


def write_config(folder, config):
    (folder / "study.yaml").write_text(yaml.safe_dump(config, sort_keys=False))
    return folder / "study.yaml"


def voxtraits(*arguments, cwd, ok=True, python=sys.executable, env=None):
    """Run the command, and return all that it printed."""
    result = subprocess.run(
        [python, "-m", "voxtraits", *map(str, arguments)],
        cwd=cwd,
        env=os.environ | (env or {}),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert (result.returncode == 0) == ok, result.stdout[-4000:]
    assert "Traceback" not in result.stdout, result.stdout[-4000:]
    return result.stdout


def rerun(folder, *arguments, **options):
    """Run the workflow, and return the results that it wrote."""

    def snapshot():
        files = (path for path in (folder / "results").rglob("*") if path.is_file())
        return {
            str(path.relative_to(folder / "results")): path.stat().st_mtime_ns for path in files
        }

    before = snapshot()
    voxtraits("run", *arguments, "--cores", 2, cwd=folder, **options)
    written = {name for name, time in snapshot().items() if before.get(name) != time}
    return {name for name in written if not name.startswith("logs/")}
