"""Whole studies through Snakemake, the command and the library, each from an empty folder.

The learners' fluency from a few sentences and from many, with the default models. The library saves
a model too, but draws no figure and writes no report.
"""

import sys
from itertools import product
from pathlib import Path

import pandas as pd
import yaml
from common import data, measure, workspace

FEATURES = [["egemaps"], ["whisper"], ["timing", "words"]]
# Speakers, and sentences of each.
SIZES = [(20, 2), (67, 6)]
SNAKEFILE = Path(__file__).absolute().parents[1] / "Snakefile"
NOTEBOOK = "import voxtraits as vt; vt.evaluate(vt.read_corpus('study.yaml')).save_model('model')"
INTERFACES = {
    "Snakemake": ["-m", "snakemake", "-s", SNAKEFILE, "-c2", "--configfile", "study.yaml"],
    "command": ["-m", "voxtraits", "run", "-c2"],
    "library": ["-c", NOTEBOOK],
}

folder, learners, seconds = workspace("interfaces"), data() / "learners", {}
listing = pd.read_csv(learners / "recordings.csv", dtype=str)
for features, (speakers, sentences), interface in product(FEATURES, SIZES, INTERFACES):
    kept = listing[listing["speaker"].isin(listing["speaker"].unique()[:speakers])]
    kept = kept.groupby("speaker").head(sentences)
    dataset = {
        "recordings": "recordings.csv",
        "path": str(learners),
        "scores": str(learners / "speaker_scores.csv"),
        "transcripts": str(learners / "texts.csv"),
        "traits": ["fluency"],
    }
    study = ", ".join(features), len(kept)
    work = folder / f"{features[0]}-{len(kept)}-{interface}"
    work.mkdir()
    kept.to_csv(work / "recordings.csv", index=False)
    config = {"datasets": {"learners": dataset}, "features": features}
    (work / "study.yaml").write_text(yaml.safe_dump(config))
    cost = measure(sys.executable, *INTERFACES[interface], cwd=work)
    seconds.setdefault(study, {})[interface] = cost.wall
print(pd.DataFrame(seconds).T.round(1).to_string())
