"""Does the machine move a result? A CPU with bfloat16 also stands in for one without.

A model of the default encoder is trained on the SPC as each machine extracts it. Each model then
scores the learners' first sentences on both machines.
"""

import sys
from itertools import product
from pathlib import Path

import pandas as pd
import voxtraits as vt
from common import ONLY_AVX2, data, measure, workspace

MACHINES = {"bfloat16": {}, "avx2": ONLY_AVX2}


def train(name):
    corpus = vt.read_corpus(
        Path(__file__).parents[1] / "config.yaml",
        datasets={"spc": {"reader": "spc", "path": data() / "spc"}},
    )
    result = vt.evaluate(corpus, "whisper", "ridge")
    result.save_model(name)
    result.scores.query("headline and model == 'selected'").to_csv(f"{name}.csv")


def main():
    folder = workspace("precision")
    listing = pd.read_csv(data() / "learners/recordings.csv").groupby("speaker").head(1)
    files = [data() / "learners" / file for file in listing["file"]]
    for name, variables in MACHINES.items():
        measure(sys.executable, Path(__file__).absolute(), name, cwd=folder, env=variables)
        print(f"{name}: mean r = {pd.read_csv(folder / f'{name}.csv')['estimate'].mean():.4f}")
    percentiles = {}
    for model, machine in product(MACHINES, repeat=2):
        table = folder / f"{model}_on_{machine}.csv"
        command = ["-m", "voxtraits", "predict", model, *files, "--csv", table]
        measure(sys.executable, *command, cwd=folder, env=MACHINES[machine])
        percentiles[model, machine] = pd.read_csv(table)["percentile"]
    for model in MACHINES:
        moved = (percentiles[model, "bfloat16"] - percentiles[model, "avx2"]).abs()
        print(f"{model}'s percentiles move by {moved.mean():.2f}, at most {moved.max():.1f}")


train(sys.argv[1]) if sys.argv[1:] else main()
