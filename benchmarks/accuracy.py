"""The defaults on the SPC and the learners over seeds, and how often their 90% intervals cover.

python benchmarks/accuracy.py [CONFIG] takes the SPC alone, with that config's features and models.
A held-out speaker is scored as `predict --by speaker` does, by the pipeline that their fold chose.
"""

import sys

import numpy as np
import pandas as pd
import voxtraits as vt
from calibration import chosen_model
from common import real_corpus
from threadpoolctl import threadpool_limits
from voxtraits.evaluation.learner import Learner
from voxtraits.evaluation.splits import TEST, Folds
from voxtraits.evaluation.target import make_targets
from voxtraits.evaluation.task import Task
from voxtraits.evaluation.tuning import tune
from voxtraits.features.sets import named_features
from voxtraits.names import STACK
from voxtraits.plugins import MODEL, find

SEEDS = 3


def speakers_covered(corpus, result, sets):
    winners = result.searches.query("chosen").sort_values("merit")
    targets = make_targets(corpus.traits, corpus.clips, corpus.targets, corpus.labels)
    study = result.corpus.study
    for trait, target in targets.items():
        for fold in Folds(result.folds):
            own = winners[(winners["trait"] == trait) & (winners["fold"] == fold.number)]
            name, roles, tuned = own["features"].iloc[-1], fold.roles(target), {}
            for key, model in own.groupby("features")["model"].last().items():
                if key != STACK and name in (key, STACK):
                    grid = study.grids.get(model, {})
                    learner = Learner.of(find(model, MODEL), grid, study.evaluation)
                    tuned[key] = tune(learner, Task.of(target, sets[key]), roles)
            pipeline, used = chosen_model(name, tuned, fold)
            test = target[roles == TEST]
            output = pipeline.output(np.hstack([sets[key].rows(test.clips) for key in used]))
            errors = pd.Series(pipeline.readout.score(output) - test.score).groupby(test.speakers)
            yield from errors.mean().abs() <= pipeline.readout.half_width(errors.size().to_numpy())


threadpool_limits(1)
for name in ["spc"] if sys.argv[1:] else ["spc", "learners"]:
    corpus = real_corpus(name, *sys.argv[1:])
    sets = {key: named_features(corpus, key, corpus.cores) for key in corpus.study.features}
    tables = []
    for seed in range(SEEDS):
        result = vt.evaluate(corpus, seed=seed)
        scores = result.scores.query("headline or metric == 'uar'")
        tables.append(scores.assign(seed=seed))
        clips = result.predictions.query("model == 'selected'")
        held = result.findings.query("holds").groupby(["claim", "subject"], dropna=False).size()
        print(
            f"{name}, seed {seed}: the intervals cover "
            f"{np.mean(list(speakers_covered(corpus, result, sets))):.1%} of speakers and "
            f"{clips['target'].between(clips['low'], clips['high']).mean():.1%} of clips. "
            f"Traits for which a claim holds: {held.to_dict()}"
        )
    means = pd.concat(tables).pivot_table("estimate", ["metric", "features", "model"], "seed")
    print(means.assign(mean=means.mean(axis=1)).round(3).to_string())
