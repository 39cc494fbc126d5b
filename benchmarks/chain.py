"""The audio chain on the learners corpus, against a plain loop over librosa and noisereduce."""

import sys

import numpy as np
import pandas as pd
from common import data, measure, run, workspace

CHAIN = {"speech": False, "equal_level": False}
CHAIN |= {
    "max_rms": 0.35,
    "denoise": True,
    "normalize": True,
    "trim": True,
    "concatenate": [10, 15],
}


def plain():
    import librosa
    import noisereduce
    import soundfile

    for speaker, rows in pd.read_csv(data() / "learners/recordings.csv").groupby("speaker"):
        held = np.empty(0)
        for number, file in enumerate(rows["file"]):
            samples, rate = librosa.load(data() / "learners" / file, sr=16000)
            if np.sqrt(np.mean(samples**2)) <= 0.35:
                samples = librosa.util.normalize(noisereduce.reduce_noise(samples, rate))
                held = np.append(held, librosa.effects.trim(samples, top_db=30)[0])
            if len(held) >= 10 * rate:
                soundfile.write(f"{speaker}_{number}.wav", held, rate)
                held = np.empty(0)


def workflow(folder, rows):
    table = folder / f"{rows}.csv"
    pd.read_csv(data() / "learners/recordings.csv", dtype=str).head(rows).to_csv(table, index=False)
    dataset = {"recordings": str(table), "path": str(data() / "learners"), "preprocess": CHAIN}
    config = {"datasets": {"learners": dataset}, "evaluation": {"folds": 2}}
    return run(folder / str(rows), config, "results/learners/sources.csv")


if sys.argv[1:] == ["plain"]:
    plain()
else:
    folder = workspace("chain")
    ours, theirs = workflow(folder, 1340), measure(sys.executable, __file__, "plain", cwd=folder)
    print(f"Ours: {ours}\nPlain: {theirs}\nWall time ratio: {ours.wall / theirs.wall:.2f}")
    print(f"Eight speakers, about a tenth of the corpus: {workflow(folder, 141)}")
