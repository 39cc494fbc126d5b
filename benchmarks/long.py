"""Time and memory of `predict` for an interview of twelve minutes, and for one of two hours.

It has `turns: auto`, and a model of eGeMAPS and timing from the learners.
"""

import sys

import numpy as np
import pandas as pd
import soundfile
import soxr
import voxtraits as vt
from common import data, measure, workspace
from conversation import RATE, make_interview

folder = workspace("long")
listing = pd.read_csv(data() / "learners/recordings.csv", dtype=str)
corpus = vt.Corpus.from_frame(
    listing.groupby("speaker").head(2),
    path=data() / "learners",
    scores=data() / "learners/speaker_scores.csv",
    traits=["fluency"],
)
vt.evaluate(corpus, "egemaps+timing", "ridge").save_model(folder / "model")
people = [
    [soxr.resample(*soundfile.read(data() / "learners" / file), RATE) for file in rows["file"]]
    for _, rows in list(listing.groupby("speaker"))[:2]
]
rng, costs = np.random.default_rng(0), []
for minutes in (12, 120):
    with soundfile.SoundFile(folder / f"{minutes}.flac", "w", RATE, 1) as file:
        while (left := 60 * RATE * minutes - file.frames) > 0:
            file.write(make_interview(*people, rng).mono(rng)[:left].clip(-1, 1))
    command = "-m", "voxtraits", "predict", "model", f"{minutes}.flac", "--turns", "auto"
    costs.append(measure(sys.executable, *command, cwd=folder))
    print(f"{minutes} minutes: {costs[-1]}", flush=True)
print(f"Ten times the length takes {costs[1].wall / costs[0].wall:.1f} times as long")
