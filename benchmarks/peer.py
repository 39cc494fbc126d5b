"""Against nkululeko in its own environment: python benchmarks/peer.py PATH_TO_ITS_PYTHON

The SPC at 16 kHz, eGeMAPS and Whisper-base, an SVM, five traits and five speaker folds.
nkululeko gets our labels and folds, and keeps its features from one trait to the next. Its
Whisper features are not ours: it averages the last layer over the clip and its padding, and we
every layer over the clip alone.
"""

import re
import sys

import pandas as pd
import soundfile
import soxr
from common import data, measure, run, spc_files, workspace
from voxtraits.names import BIG_FIVE

EXPERIMENT = """
[EXP]
root = ./
name = {features}
[DATA]
databases = ['train', 'test']
train = train.csv
train.type = csv
train.split_strategy = train
test = test.csv
test.type = csv
test.split_strategy = test
target = {trait}
labels = ['low', 'high']
[FEATS]
type = ['{features}']
set = eGeMAPSv02
scale = standard
[MODEL]
type = svm
logo = 5
"""

folder = workspace("peer")
(folder / "spc/Audio_clips").mkdir(parents=True)
for name in ("Metadata", "Personality_Scores"):
    (folder / "spc" / name).symlink_to(data() / "spc" / name)
for file in spc_files():
    samples = soxr.resample(*soundfile.read(file), 16000).clip(-1, 1)
    soundfile.write(folder / "spc/Audio_clips" / file.name, samples, 16000)

config = {
    "datasets": {"spc": {"reader": "spc", "path": "spc"}},
    "features": ["egemaps", "whisper"],
    "encoders": {"whisper": {"model": "openai/whisper-base"}},
    "models": ["svm"],
    "evaluation": {"confounds": False, "stack": False},
}
ours = run(folder, config)
scores = pd.read_csv(folder / "results/spc/scores.csv").query("metric == 'uar'")
print(f"voxtraits, to the report and the model: {ours}")
print(scores.groupby("features")["estimate"].mean().round(3).to_string(), flush=True)

clips = pd.read_csv(folder / "results/spc/clips.csv")
folds = (
    pd.read_csv(folder / "results/spc/folds.csv").query("inner == -1").set_index("speaker")["fold"]
)
table = (
    clips[BIG_FIVE]
    .map(["low", "high"].__getitem__)
    .assign(speaker=clips["speaker"], fold=clips["speaker"].map(folds))
)
table.index = pd.Index(
    [f"{folder}/spc/Audio_clips/{clip}.wav" for clip in clips["clip"]], name="file"
)
table[table["fold"] > 0].to_csv(folder / "train.csv")
table[table["fold"] == 0].to_csv(folder / "test.csv")
wall = 0
for features in ("os", "whisper"):
    for trait in BIG_FIVE:
        (folder / "experiment.ini").write_text(EXPERIMENT.format(features=features, trait=trait))
        cost = measure(
            sys.argv[1], "-m", "nkululeko.nkululeko", "--config", "experiment.ini", cwd=folder
        )
        log = (folder / "benchmark.log").read_text()
        assert "using existing folds" in log and "creating random folds" not in log
        uar = re.findall(r"LOGO: 5 folds: mean ([\d.]+)", log)[-1]
        print(f"nkululeko, {features}, {trait}: UAR {uar}; {cost}", flush=True)
        wall += cost.wall
print(f"nkululeko: {wall:.0f} s wall. voxtraits is {wall / ours.wall:.1f} times as fast.")
