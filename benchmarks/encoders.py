"""Whisper's sizes, depths and units by their scores in the inner folds. No test score is read.

`ridge` gets each candidate on the SPC and on the learners, under seed 0.
"""

import pandas as pd
import voxtraits as vt
from common import real_corpus

DEPTHS = {"base": [6], "small": [4, 6, 8]}

rows = {}
for size, depths in DEPTHS.items():
    for pool in ("hidden", "feed_forward"):
        encoder = {"model": f"openai/whisper-{size}", "layers": max(depths), "pool": pool}
        for name in ("spc", "learners"):
            corpus = real_corpus(name, encoders={"whisper": encoder})
            features = vt.extract(corpus, "whisper")
            layers = features.columns.str.extract(r"layer(\d+)")[0].astype(int).to_numpy()
            for depth in depths:
                result = vt.evaluate(corpus, features.loc[:, layers <= depth], "ridge")
                winners = result.searches.query("chosen and model == 'ridge'")
                scores = {(name, "r"): winners["pearson"], (name, "UAR"): winners["mean"]}
                own = rows.setdefault((size, pool, depth), {})
                own |= {key: values.mean() for key, values in scores.items()}
print(pd.DataFrame(rows).T.round(3).to_string())
