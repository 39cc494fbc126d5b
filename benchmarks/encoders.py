"""Whisper's sizes, depths and units by their scores in the inner folds. No test score is read.

`ridge` gets each candidate on the SPC and on the learners, under seed 0.
"""

import pandas as pd
import voxtraits as vt
from common import real_corpus

# By size and pooling: the layers, and the units that are kept of each.
CANDIDATES = {
    ("base", "hidden"): [(6, 512)],
    ("base", "feed_forward"): [(6, 2048)],
    ("small", "hidden"): [(4, 768), (6, 768), (8, 768)],
    ("small", "feed_forward"): [(4, 3072), (6, 3072), (8, 3072), (8, 1536), (8, 768)],
}

rows = {}
for (size, pool), shapes in CANDIDATES.items():
    encoder = {"model": f"openai/whisper-{size}", "layers": max(shapes)[0], "pool": pool}
    for name in ("spc", "learners"):
        corpus = real_corpus(name, encoders={"whisper": encoder})
        features = vt.extract(corpus, "whisper")
        layer, unit = features.columns.str.extract(r"layer(\d+)_(\d+)").astype(int).to_numpy().T
        for layers, units in shapes:
            kept = features.loc[:, (layer <= layers) & (unit < units)]
            winners = vt.evaluate(corpus, kept, "ridge").searches.query(
                "chosen and model == 'ridge'"
            )
            scores = {(name, "r"): winners["pearson"], (name, "UAR"): winners["mean"]}
            own = rows.setdefault((size, pool, layers, units), {})
            own |= {key: values.mean() for key, values in scores.items()}
print(pd.DataFrame(rows).T.round(3).to_string())
