"""Words on real corpora, over seeds 0 to 2.

python benchmarks/words.py [vlogs | english | learners]. `english` is examples/vlogs.yaml as it is,
and `vlogs` the same with the default encoder, also beside tables of pure noise.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import voxtraits as vt
import yaml
from common import data, real_corpus
from voxtraits.config.text import TEXT_ENCODER

SEEDS, NOISE_WIDTHS = range(3), (20, 1000)
EXAMPLE = Path(__file__).parents[1] / "examples/vlogs.yaml"


def vlogs(**changes):
    text = EXAMPLE.read_text().replace("../corpora", str(data()))
    cache = Path(__file__).absolute().parent / "runs" / "cache"
    return vt.read_corpus(EXAMPLE, cache=cache, **(yaml.safe_load(text) | changes))


def show(title, corpus, features):
    """`features` gives the sets for a seed."""
    results = [vt.evaluate(corpus, features(seed), seed=seed) for seed in SEEDS]
    scores = pd.concat(
        [own.scores.query("headline") for own in results], keys=SEEDS, names=["seed"]
    )
    means = scores.pivot_table("estimate", ["features", "model"], "seed")
    print(f"\n{title}\n{means.assign(mean=means.mean(axis=1)).round(3).to_string()}")
    if len(gains := pd.concat(own.beyond_words for own in results).query("check == 'gain'")):
        gains["seeds_that_hold"] = gains["p_adjusted"] < 0.05
        summary = gains.groupby("trait").agg({"estimate": "mean", "seeds_that_hold": "sum"})
        print(f"The sound's gain\n{summary.round(3).to_string()}")


def main(what="vlogs"):
    if what == "english":
        show("The example", vlogs(), lambda seed: None)
    elif what == "learners":
        corpus = real_corpus("learners", own={"transcripts": data() / "learners/texts.csv"})
        show("The learners", corpus, lambda seed: ["words", "egemaps"])
    else:
        corpus = vlogs(encoders={"words": {"model": TEXT_ENCODER}})
        clips = pd.Index(corpus.clips["clip"])

        def noise(seed, width):
            return pd.DataFrame(
                np.random.default_rng([seed, width]).random((len(clips), width)), clips
            )

        for names in (["words"], ["words", "audio"]):
            sets, title = {name: name for name in names}, " and ".join(names)
            show(title, corpus, lambda seed, sets=sets: sets)
            for width in NOISE_WIDTHS:
                show(
                    f"{title}, with {width} columns of noise",
                    corpus,
                    lambda seed, sets=sets, width=width: sets | {"noise": noise(seed, width)},
                )


if __name__ == "__main__":
    main(*sys.argv[1:])
