"""How often `beyond_words` is claimed where the sound holds nothing about the trait.

python benchmarks/beyond_words.py [CORPORA]. The words predict the trait and also have topics of
their own, and the sound follows those topics. With `signal`, it has a part of the trait too.
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np
import pandas as pd
import voxtraits as vt
from simulation import Cell
from threadpoolctl import threadpool_limits

TOPICS, WIDTH = 4, 40
CELLS = [
    Cell(30, labels="none"),
    Cell(100, labels="none"),
    Cell(300, labels="none"),
    Cell(60, "clip", labels="none"),
    Cell(100, labels="classes"),
    Cell(150, labels="none", protocol="holdout"),
    Cell(100, labels="none", signal=True),
]


def follows_words(cell, rng):
    """A corpus of one to three clips a speaker, and its features."""
    who = np.arange(cell.speakers).repeat(rng.integers(1, 4, cell.speakers))
    units = who if cell.scores == "speaker" else np.arange(len(who))
    said, unsaid = rng.normal(size=(2, len(who)))[:, units]
    topics = rng.normal(size=(cell.speakers, TOPICS))[who] + rng.normal(0, 0.5, (len(who), TOPICS))
    ids, sets = pd.Index(np.arange(len(who)).astype(str), name="clip"), {}
    for name, own in {"words": said, "sound": cell.signal * unsaid}.items():
        x = np.column_stack([own, topics]) @ rng.normal(size=(TOPICS + 1, WIDTH))
        sets[name] = pd.DataFrame(x + rng.normal(0, 0.5, x.shape), ids)
    trait = said + 0.6 * unsaid
    if cell.labels == "classes":
        trait = pd.qcut(trait, 3, ["x", "y", "z"]).astype(str)
    table = pd.DataFrame({"clip": ids, "speaker": who, "t": trait})
    return vt.Corpus.from_frame(table, traits=["t"], labels=cell.labels), sets


def trial(cell, seed):
    """Whether the claim holds."""
    corpus, sets = follows_words(cell, np.random.default_rng([seed, cell.speakers]))
    keys = {"protocol": cell.protocol, "inner_folds": 3, "resamples": 400, "seed": seed}
    table = vt.evaluate(corpus, sets, ["ridge"], cores=1, **keys).beyond_words
    return bool(table.query("check == 'gain'")["p_value"].item() < 0.05)


if __name__ == "__main__":
    seeds = range(int(sys.argv[1]) if sys.argv[1:] else 200)
    with ProcessPoolExecutor(2, initializer=threadpool_limits, initargs=(1,)) as pool:
        for cell in CELLS:
            print(
                f"{np.mean(list(pool.map(partial(trial, cell), seeds))):.1%} for {cell}", flush=True
            )
