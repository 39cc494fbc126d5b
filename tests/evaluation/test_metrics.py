"""Estimates and resamples against scikit-learn, SciPy and cases worked on paper."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import pearsonr, spearmanr
from sklearn import metrics
from support import folds_for, learner, make_task
from voxtraits.config.learning import Splitting
from voxtraits.evaluation.bootstrap import Bootstrap
from voxtraits.evaluation.inference import against_chance, holm
from voxtraits.evaluation.metrics import METRICS, calibration_error, estimate, uar
from voxtraits.evaluation.protocol import cross_validate
from voxtraits.evaluation.scoring import score_row
from voxtraits.evaluation.splits import TEST, make_folds

RIDGE = learner("ridge", {"alpha": [1], "gamma": ["auto"]})


def predict(task, **settings):
    return cross_validate(RIDGE, task, folds_for(task, **settings)).predictions


@pytest.fixture(scope="module")
def predictions():
    return predict(make_task(80, signal=0.8))


def test_on_one_test_set_every_metric_is_the_librarys():
    p = predict(make_task(80, signal=0.8), protocol="holdout", test_share=0.4)
    p = p.assign(score=p["score"].round(1), margin=p["margin"].round(1))
    truth, score, means = p["target"], p["score"], p.groupby("speaker").mean(numeric_only=True)
    spread = truth.var(ddof=0) + score.var(ddof=0) + (truth.mean() - score.mean()) ** 2
    expected = {
        "pearson": pearsonr(truth, score).statistic,
        "spearman": spearmanr(truth, score).statistic,
        "ccc": 2 * truth.cov(score, ddof=0) / spread,
        "r2": metrics.r2_score(truth, score),
        "mae": metrics.mean_absolute_error(truth, score),
        "rmse": metrics.root_mean_squared_error(truth, score),
        "speaker_pearson": pearsonr(means["target"], means["score"]).statistic,
        "speaker_mae": metrics.mean_absolute_error(means["target"], means["score"]),
        "uar": metrics.balanced_accuracy_score(p["label"], p["prediction"]),
        "accuracy": metrics.accuracy_score(p["label"], p["prediction"]),
        "auc": metrics.roc_auc_score(p["label"], p["margin"]),
        "speaker_uar": metrics.balanced_accuracy_score(means["label"], means["margin"] > 0),
    }
    assert {name: estimate(p, name) for name in METRICS} == pytest.approx(expected)


def test_under_cross_validation_r_and_auc_are_within_folds(predictions):
    folds = [fold for _, fold in predictions.groupby("fold")]
    r = np.average([f["score"].corr(f["target"]) for f in folds], weights=list(map(len, folds)))
    auc = np.mean([metrics.roc_auc_score(f["label"], f["score"]) for f in folds])
    assert [estimate(predictions, name) for name in ("pearson", "auc")] == pytest.approx([r, auc])


def test_leaving_one_out_pools_without_the_bias_of_the_training_mean():
    """The features say almost nothing, so a prediction is little but that mean."""
    found = []
    for seed in range(12):
        task = make_task(14, signal=0, seed=seed)
        timid = learner("ridge", {"alpha": [300], "gamma": ["auto"]})
        folds = folds_for(task, protocol="leave_one_out", inner_folds=2)
        p = cross_validate(timid, task, folds).predictions
        assert (p.groupby("fold")["speaker"].nunique() == 1).all()
        found.append([p["score"].corr(p["target"]), estimate(p, "pearson")])
    plain, ours = np.mean(found, axis=0)
    assert plain < -0.7
    assert abs(ours) < 0.2


def test_a_replicate_resamples_whole_speakers(predictions):
    bootstrap = Bootstrap(predictions["speaker"], 10, 0)
    drawn = bootstrap.speakers.repeat(bootstrap.counts[7].astype(int))
    rows = predictions.set_index("speaker").loc[drawn]
    expected = {
        "uar": metrics.balanced_accuracy_score(rows["label"], rows["prediction"]),
        "r2": metrics.r2_score(rows["target"], rows["score"]),
    }
    found = {name: METRICS[name].measure(bootstrap, predictions).values[7] for name in expected}
    assert found == pytest.approx(expected)


def test_every_interval_holds_its_estimate_on_any_scale(predictions):
    bootstrap = Bootstrap(predictions["speaker"], 200, 0)
    moved = predictions.assign(**1e6 + 100 * predictions[["score", "target", "baseline"]])
    for name, metric in METRICS.items():
        small, large = (
            against_chance(metric.measure(bootstrap, p), 2) for p in (predictions, moved)
        )
        unit = 100 if name.endswith(("mae", "rmse")) else 1
        assert small.low < small.estimate < small.high
        assert (large.low, large.high) == pytest.approx((unit * small.low, unit * small.high))


def test_a_resample_without_a_class_has_no_uar():
    rows = pd.DataFrame({"speaker": [*"abc"], "label": [0, 0, 1], "prediction": [0, 0, 0]})
    values = uar(Bootstrap(rows["speaker"], 200, 0), rows).values
    assert np.isnan(values).any()
    assert set(values[~np.isnan(values)]) == {0.5}


def test_holm_worked_on_paper():
    adjusted = holm(pd.Series([0.01, 0.04, np.nan, 0.03, 0.005]))
    assert adjusted.tolist() == pytest.approx([0.03, 0.06, np.nan, 0.06, 0.02], nan_ok=True)


def test_one_class_is_flagged_and_not_significant(predictions):
    bootstrap = Bootstrap(predictions["speaker"], 100, 0)
    row = score_row(bootstrap, predictions.assign(prediction=1), "uar")
    assert (row["one_class"], row["estimate"], row["p_value"]) == (True, 0.5, 0.5)


def test_calibration_error_worked_on_paper():
    rows = pd.DataFrame({"probability": [0.25] * 4 + [0.95] * 4, "label": [0, 0, 0, 1, 1, 1, 1, 0]})
    assert calibration_error(rows) == pytest.approx(0.1)


def test_two_speakers_are_on_a_line_and_show_nothing(predictions):
    two = predictions[predictions["speaker"].isin(["s1", "s2"])].assign(fold=0)
    two = two.assign(score=two["target"])
    row = score_row(Bootstrap(two["speaker"], 100, 0), two, "speaker_pearson")
    assert (row["low"], row["p_value"]) == (-1, 0.5)


def test_leaving_out_a_linked_pair_together_still_pools_the_folds():
    task = make_task(30, signal=0.8)
    clips = task.target.frame()
    pair = clips["speaker"].unique()[:2]
    clips["linked_to"] = clips["speaker"].map(dict.fromkeys(pair, pair[0]))
    folds = make_folds(clips, [task.target], Splitting(protocol="leave_one_out", inner_folds=2))
    p = cross_validate(RIDGE, task, folds).predictions
    centred = p["score"] - p["baseline"]
    assert p["fold"].nunique() == 29
    assert estimate(p, "pearson") == pytest.approx(pearsonr(centred, p["target"])[0])
    assert estimate(p, "auc") == pytest.approx(metrics.roc_auc_score(p["label"], centred))
    assert sorted((fold.by_speaker[pair] == TEST).sum() for fold in folds.few()) == [0, 0, 0, 0, 2]


def test_folds_are_pooled_also_where_most_are_linked_pairs():
    task = make_task(32, signal=0.8)
    clips = task.target.frame()
    paired = clips["speaker"].unique()[:24]
    clips["linked_to"] = clips["speaker"].map({s: paired[n - n % 2] for n, s in enumerate(paired)})
    folds = make_folds(clips, [task.target], Splitting(protocol="leave_one_out", inner_folds=2))
    p = cross_validate(RIDGE, task, folds).predictions
    assert [fold.tests_one for fold in folds] == [True] * 20
    expected = pearsonr(p["score"] - p["baseline"], p["target"])[0]
    assert estimate(p, "pearson") == pytest.approx(expected)
