"""Do length, file boundaries and gain move a score? python benchmarks/invariance.py [MODEL]

The default SPC model, or the one given, scores a minute of each of 24 learners in several forms.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile
import soxr
import voxtraits as vt
from common import data, real_corpus, workspace
from conversation import RATE, write_audio

SPEAKERS, SECONDS = 24, 60

folder, path = workspace("invariance"), sys.argv[1:]
if not path:
    vt.evaluate(real_corpus("spc")).save_model(folder / "model")
model = vt.load_model(path[0] if path else folder / "model")
listing = pd.read_csv(data() / "learners/recordings.csv", dtype=str)
for speaker, rows in list(listing.groupby("speaker"))[::2][:SPEAKERS]:
    sounds = [soxr.resample(*soundfile.read(data() / "learners" / f), RATE) for f in rows["file"]]
    sounds = sounds[: np.cumsum(list(map(len, sounds))).searchsorted(SECONDS * RATE)]
    whole = np.concatenate(sounds)
    forms = {
        "one file": [whole],
        "20 dB quieter": [whole / 10],
        "six pieces": np.array_split(whole, 6),
        "its utterances": sounds,
    }
    for form, pieces in forms.items():
        for number, samples in enumerate(pieces):
            write_audio(folder / form / speaker / f"{number}.wav", samples)
tables = {
    form: model.predict(folder / form, by="speaker", pattern="{speaker}/*").set_index(
        ["trait", "speaker"]
    )
    for form in forms
}
apart = model.predict(folder / "six pieces")
apart["speaker"] = [Path(file).parent.name for file in apart["file"]]
tables["six pieces, each scored alone"] = apart.groupby(["trait", "speaker"])[["percentile"]].mean()
reference = tables.pop("one file")["percentile"]
print(f"Scored as one file: {reference.notna().mean():.0%}. Percentile points from that:")
for form, table in tables.items():
    moved = (table["percentile"] - reference).abs().groupby("trait").mean()
    print(f"{form}: {moved.mean():.1f} on average, and {moved.max():.1f} for the worst trait")
