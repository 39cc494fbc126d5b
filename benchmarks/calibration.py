"""Do intervals cover and tests keep their level? Simulates corpora and runs the product on them.

python benchmarks/calibration.py [--corpora 1000] [--cores 2]. Finished cells are kept and skipped.
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from dataclasses import astuple
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import ttest_1samp
from simulation import Cell, simulate
from threadpoolctl import threadpool_limits
from voxtraits.config.learning import Evaluation, Splitting
from voxtraits.errors import InputError
from voxtraits.evaluation.bootstrap import Bootstrap
from voxtraits.evaluation.confounds import Voice, check_gain
from voxtraits.evaluation.covariates import Covariates
from voxtraits.evaluation.gaps import gap_table
from voxtraits.evaluation.inference import against_chance, difference, inflation
from voxtraits.evaluation.learner import Learner
from voxtraits.evaluation.metrics import METRICS
from voxtraits.evaluation.pipeline import Stack
from voxtraits.evaluation.protocol import Outcome, outcome_of
from voxtraits.evaluation.readout import Readout, decide
from voxtraits.evaluation.selection import choose
from voxtraits.evaluation.sign_flips import flip_table, joint_p_value, no_flips
from voxtraits.evaluation.splits import make_folds
from voxtraits.evaluation.stacking import selected_predictions, weigh, with_stack
from voxtraits.evaluation.task import Task
from voxtraits.evaluation.tuning import tune
from voxtraits.names import STACK, PipelineName
from voxtraits.plugins import MODEL, find

GRIDS = {
    "ridge": {"alpha": [0.3, 3], "gamma": ["auto"]},
    "svm": {"C": [0.3, 3], "gamma": ["auto"]},
    "knn": {"k": [1, 9]},
    "forest": {"trees": [9], "depth": [2, None]},
}
NEW_SPEAKERS = 1500
CELLS = [
    Cell(20, sets=2),
    Cell(54, "clip", labels="none", sets=2),
    Cell(300, labels="none"),
    Cell(20, "clip", "skewed", "none"),
    Cell(54, shape="skewed", labels="none"),
    Cell(54, shape="tied", labels="none"),
    Cell(54, labels="tertiles"),
    Cell(54, labels="binary"),
    Cell(54, labels="classes"),
    Cell(90, protocol="given", sets=2),
    Cell(45, "clip", "skewed", "none", "given"),
    Cell(90, shape="skewed", labels="none", protocol="given"),
    Cell(54, shape="tied", labels="none", protocol="holdout"),
    Cell(20, labels="none", protocol="leave_one_out"),
    Cell(54, labels="none", confound="12 coded sites"),
    Cell(300, labels="none", confound="200 sites"),
    Cell(54, labels="none", confound="age"),
    Cell(90, labels="none", confound="age by gender"),
    Cell(54, "clip", labels="none", confound="status"),
    Cell(54, labels="none", confound="partly missing"),
    Cell(150, labels="none", protocol="given", confound="12 coded sites"),
    Cell(150, labels="none", protocol="given", confound="age"),
    Cell(20, signal=True),
    Cell(54, "clip", labels="tertiles", signal=True, sets=2),
    Cell(54, shape="skewed", labels="none", signal=True),
    Cell(54, shape="tied", labels="none", signal=True),
    Cell(300, labels="none", signal=True),
    Cell(90, protocol="given", signal=True, sets=2),
    Cell(45, "clip", "skewed", "none", "given", signal=True),
    Cell(20, labels="none", protocol="leave_one_out", signal=True),
    Cell(24, protocol="leave_one_out", linked=0.75),
    Cell(24, protocol="leave_one_out", linked=1, signal=True),
    Cell(54, labels="none", linked=0.4),
    Cell(54, labels="none", linked=1, signal=True),
]
# These are slower, and get a quarter of the corpora.
OTHER_MODELS = [
    *(Cell(54, model=model) for model in ("svm", "knn", "forest")),
    Cell(20, labels="binary", protocol="leave_one_out", model="svm"),
    Cell(20, shape="tied", labels="none", protocol="leave_one_out", model="svm"),
    Cell(24, labels="binary", protocol="leave_one_out", model="svm", linked=1),
    Cell(20, labels="binary", protocol="leave_one_out", model="svm", sets=2),
    Cell(54, labels="classes", model="svm", sets=2),
]


def fitted_study(cell, seed):
    """A corpus that the product refuses, for too few speakers of a class, is drawn again."""
    rng = np.random.default_rng([seed, cell.speakers, cell.signal, cell.scores == "clip"])
    splitting = Splitting(protocol=cell.protocol, inner_folds=3, seed=seed)
    learner = Learner(find(cell.model, MODEL), GRIDS[cell.model], seed=seed)
    while True:
        clips, target, sets = simulate(cell, cell.speakers, rng)
        with suppress(InputError):
            outer = list(make_folds(clips, [target], splitting))
            fits = {name: fit(learner, target, own, outer) for name, own in sets.items()}
            return clips, target, sets, splitting, outer, fits, rng


def fit(learner, target, features, folds):
    """The outcome, and each fold's model, which a run does not keep."""
    task = Task.of(target, features)
    tuned = [tune(learner, task, fold.roles(target)) for fold in folds]
    outcomes = [outcome_of(own, task, fold) for own, fold in zip(tuned, folds, strict=True)]
    return Outcome.join(outcomes), tuned


def chosen_model(name, tuned, fold):
    """A fold's model, and the sets that it takes. `tuned` has that fold's models by set."""
    if name != STACK:
        return tuned[name].pipeline, [name]
    sets = sorted(tuned, key=lambda own: -tuned[own].search["merit"].max())
    members, validated = [tuned[own].pipeline for own in sets], tuned[sets[0]].validated
    inner = np.array([tuned[own].pipeline.readout.guess(tuned[own].output) for own in sets])
    weighing = weigh(inner, validated, fold.roles(validated))
    readout = Readout.fit(weighing.output, validated, regressed=True)
    return Stack(None, members, weighing.blend, readout), sets


def on_new_speakers(pipeline, names, target, sets):
    output, truth = pipeline.output(np.hstack([sets[name].x for name in names])), {}
    if target.score is not None:
        pair = pd.DataFrame({"a": output, "b": target.score})
        pair = pair.groupby(target.speakers).mean() if target.is_by_speaker else pair
        truth[target.headline] = np.corrcoef(pair["a"], pair["b"])[0, 1]
    if target.classes:
        right = pd.Series(decide(output, pipeline.readout.cuts) == target.label)
        truth["uar"] = right.groupby(target.label).mean().mean()
    return truth


def trial(cell, seed):
    clips, target, sets, splitting, outer, fits, rng = fitted_study(cell, seed)
    outcomes = {PipelineName(name, cell.model): own for name, (own, _) in fits.items()}
    candidates = with_stack(outcomes, target, outer, Evaluation())
    chosen = ["a"] * len(outer)
    table = fits["a"][0].predictions
    if cell.sets > 1:
        chosen = choose({name: own.search for name, own in candidates.items()})["features"]
        table = selected_predictions(candidates)
    bootstrap, factor = Bootstrap.of(clips, 400, seed), inflation(table)
    metrics = dict.fromkeys([target.headline, *(["uar"] if target.classes else [])])
    measures = {name: METRICS[name].measure(bootstrap, table) for name in metrics}
    results = {name: against_chance(measure, factor) for name, measure in measures.items()}

    covariates = Covariates.of(clips, ["covariate", "age", "gender"])
    voice = Voice(target, table, table)
    flips = no_flips()
    if splitting.tests_everyone:
        flips = flip_table([target], list(sets.values()), covariates, seed)
    p_values = {"beyond_covariates": check_gain(voice, covariates, flips, bootstrap)["p_value"]}
    row = {}
    if not cell.confound:
        held_out = results[target.headline].p_value
        p_values["predicts"] = joint_p_value(flips, "trait", "predicts", held_out)
        # The claims recording_confound and transfer are this test, without and with a given split.
        p_values["held_out"] = held_out
        gaps = gap_table([voice], covariates, bootstrap)
        p_values |= {
            f"gap_{'bias' if g.metric == 'bias' else 'error'}": g.p_value for g in gaps.itertuples()
        }
        truth = {name: measure.chance for name, measure in measures.items()}
        if cell.signal:
            _, new, new_sets = simulate(cell, NEW_SPEAKERS, rng)
            each = []
            for n, (name, fold) in enumerate(zip(chosen, outer, strict=True)):
                model = chosen_model(name, {k: tuned[n] for k, (_, tuned) in fits.items()}, fold)
                each.append(on_new_speakers(*model, new, new_sets))
            truth = pd.DataFrame(each).mean()
        for name, result in results.items():
            kind = "uar" if name == "uar" else "r"
            row[f"{kind}_covers"] = result.low <= truth[name] <= result.high
        if "uar" in measures:
            row |= usual_tests(table, measures["uar"], seed)
    if cell.sets == 2:
        tables = (own.predictions for own in outcomes.values())
        pair = (METRICS[target.headline].measure(bootstrap, own) for own in tables)
        p_values["comparison"] = difference(*pair, factor).p_value
    return row | {name: p_value < 0.05 for name, p_value in p_values.items()}


def usual_tests(table, uar, seed):
    """What others do with the UAR: percentiles of a bootstrap, or a t-test on its replicates."""
    by_clip = table.assign(speaker=table["clip"])
    values = METRICS["uar"].measure(Bootstrap(by_clip["speaker"], 1000, seed), by_clip).values[1:]
    values = values[~np.isnan(values)]
    t_test = np.ptp(values) > 0 and ttest_1samp(values, uar.chance, alternative="greater")[1] < 0.05
    return {
        "speaker_bootstrap": np.nanquantile(uar.values[1:], 0.05) > uar.chance,
        "clip_bootstrap": np.quantile(values, 0.05) > uar.chance,
        "t_test": t_test,
    }


def report(table):
    print(table.round(3).to_string(index=False, na_rep=""))
    measured = table.drop(columns=list(vars(Cell(0))))
    claims = measured.drop(columns=measured.filter(like="covers").columns)
    # Groups and sets are alike in every cell, so those claims are false also where there is signal.
    always_false = claims.columns.str.startswith(("gap", "comparison"))
    is_true = np.outer(table["signal"], ~always_false)
    for title, values in {
        "False positives": claims.mask(is_true),
        "Power": claims.where(is_true).dropna(axis=1, how="all"),
        "Coverage": measured.filter(like="covers"),
    }.items():
        print(f"\n{title}\n{values.agg(['mean', 'min', 'max']).round(3).to_string()}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", type=int, default=1000)
    parser.add_argument("--cores", type=int, default=2)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--folder", type=Path, default=Path("benchmarks/runs/calibration"))
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    rows = []
    with ProcessPoolExecutor(options.cores, initializer=threadpool_limits, initargs=(1,)) as pool:
        for cell in [*CELLS, *OTHER_MODELS]:
            count = options.corpora // (1 if cell.model == "ridge" else 4)
            seeds = range(options.first_seed, options.first_seed + count)
            name = "-".join(map(str, (*astuple(cell), seeds.start, seeds.stop)))
            file = options.folder / f"{name}.csv"
            if not file.exists():
                trials = pd.DataFrame(pool.map(partial(trial, cell), seeds, chunksize=10))
                trials.astype(float).to_csv(file.with_suffix(".partial"), index=False)
                file.with_suffix(".partial").replace(file)
            rows.append(vars(cell) | pd.read_csv(file).mean().to_dict())
    report(pd.DataFrame(rows))


if __name__ == "__main__":
    main()
