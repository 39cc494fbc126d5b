import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import make_task
from voxtraits.config.learning import Splitting
from voxtraits.errors import InputError
from voxtraits.evaluation.audit import leaking_uars, uar
from voxtraits.evaluation.explanation import explain
from voxtraits.evaluation.protocol import cross_validate
from voxtraits.evaluation.selection import choose, follow
from voxtraits.evaluation.splits import TEST, each_fold, make_folds
from voxtraits.evaluation.task import Learner, Task

GRIDS = {
    "ridge": {"alpha": [0.1, 1], "gamma": ["auto"], "joint": [0, 0.3]},
    "svm": {"C": [0.1, 10], "gamma": ["auto"]},
    "knn": {"k": [1, 5]},
    "forest": {"trees": [5], "depth": [2, None]},
    "logistic": {"C": [1]},
    "asymmetric_ae": {"widths": [[4, 2]], "epochs": [3], "warm_up": [1]},
    "cnn": {"epochs": [2]},
}


def with_copies(task, noise=0.01):
    sources = np.arange(len(task.y)).repeat(2)
    copies = np.random.default_rng(0).normal(task.x[sources], noise)
    return Task(task.clips, task.x, copies={"time_mask": (sources, copies)})


@given(
    st.integers(24, 70),
    st.integers(2, 5),
    st.sampled_from(["nested", "holdout"]),
    st.integers(0, 99),
)
def test_speakers_are_on_one_side_and_every_fold_has_both_classes(speakers, folds, protocol, seed):
    clips = make_task(speakers, seed=seed).clips
    clips["other"] = np.random.default_rng(seed).integers(2, size=len(clips))
    table = make_folds(
        clips, ["label", "other"], Splitting(protocol=protocol, folds=folds, repeats=2, seed=seed)
    )
    for _, roles in each_fold(table):
        assert sorted(roles.index) == sorted(set(clips["speaker"]))
        test = clips[clips["speaker"].map(roles) == TEST]
        assert test[["label", "other"]].nunique().tolist() == [2, 2]
    tested = table[table["inner"] == TEST].groupby(["repeat", "speaker"]).size()
    assert (tested == 1).all()
    assert len(tested) == 2 * (speakers if protocol == "nested" else round(speakers / 5))


def test_traits_and_gender_are_balanced_together():
    rng = np.random.default_rng(0)
    people = pd.DataFrame(rng.random((200, 4)) < [0.5, 0.3, 0.6, 0.2], columns=[*"abc", "gender"])
    clips = (
        people.astype(int)
        .assign(speaker=people.index)
        .loc[people.index.repeat(rng.integers(1, 6, 200))]
    )
    folds = (
        make_folds(clips, [*"abc"], Splitting()).query("inner == -1").set_index("speaker")["fold"]
    )
    shares = clips.groupby(clips["speaker"].map(folds))[[*"abc", "gender"]].mean()
    assert (shares.max() - shares.min()).max() < 0.05


def test_too_few_speakers_are_refused_with_the_number_needed():
    with pytest.raises(InputError, match="3 low and 2 high speakers, and the folds need 5"):
        make_folds(make_task(5).clips, ["label"], Splitting())


@pytest.mark.parametrize("model", GRIDS)
def test_nothing_about_test_speakers_reaches_their_predictions(model):
    """Their labels, their copies and the other test clips' features are all changed."""
    task = with_copies(make_task(40))
    task = Task(task.clips.assign(**{"related:a": task.x[:, 0]}), task.x, copies=task.copies)
    folds = make_folds(task.clips, ["label"], Splitting(inner_folds=2)).query("fold == 0")
    test = task.roles(folds.set_index("speaker")["inner"]) == TEST
    clips, x = task.clips.copy(), task.x.copy()
    clips.loc[test, ["label", "target", "related:a"]] = (
        1 - clips.loc[test, ["label", "target", "related:a"]]
    )
    x[np.flatnonzero(test)[3:]] += 100
    sources, copies = task.copies["time_mask"]
    changed = Task(clips, x, copies={"time_mask": (sources, copies + 100 * test[sources, None])})
    before, after = (
        cross_validate(Learner(model, GRIDS[model]), t, folds) for t in (task, changed)
    )
    pd.testing.assert_frame_equal(before.search, after.search)
    columns = ["score", "prediction", "probability"]
    pd.testing.assert_frame_equal(before.predictions[columns][:3], after.predictions[columns][:3])


@given(st.integers(0, 999))
def test_a_copy_trains_only_with_its_source(seed):
    task = make_task(seed=seed)
    task.x[:, 0] = np.arange(len(task.y))
    task = with_copies(task, noise=0)
    for _, by_speaker in each_fold(
        make_folds(task.clips, ["label"], Splitting(folds=2, seed=seed))
    ):
        roles = task.roles(by_speaker)
        for inner in set(roles):
            chosen = (roles != TEST) & (roles != inner)
            rows = task.training_rows(chosen, "time_mask")
            origins = rows.x[:, 0].astype(int)
            assert np.bincount(origins, minlength=len(chosen)).tolist() == (3 * chosen).tolist()
            assert (rows.speakers == pd.factorize(task.clips["speaker"])[0][origins]).all()


def test_the_inner_folds_choose_the_augmentation_and_the_pipeline():
    task, noise = with_copies(make_task(40, signal=3)), make_task(40, signal=0)
    sources, copies = task.copies["time_mask"]
    task.copies = {"time_warp": (sources, -copies), **task.copies}
    folds = make_folds(task.clips, ["label"], Splitting())
    outcomes = {
        (name, "knn"): cross_validate(Learner("knn", {"k": [5]}), t, folds)
        for name, t in {"noise": noise, "signal": task}.items()
    }
    assert set(outcomes["signal", "knn"].search.query("chosen")["augmentation"]) == {"time_mask"}
    choices = choose({key: outcome.search for key, outcome in outcomes.items()})
    selected = follow(choices, {key: outcome.predictions for key, outcome in outcomes.items()})
    pd.testing.assert_frame_equal(selected, outcomes["signal", "knn"].predictions)


def test_the_audit_shows_inflation_without_any_signal():
    task, learner = with_copies(make_task(80, signal=0, width=12)), Learner("knn", {"k": [1]})
    honest = cross_validate(learner, task, make_folds(task.clips, ["label"], Splitting()))
    leaks = leaking_uars(learner, task, Splitting())
    assert uar(honest.predictions) < 0.62 < 0.75 < leaks["clip"] < leaks["copies"]


def test_the_explanation_finds_the_planted_features():
    task = make_task(60)
    table = explain(task, [*"abcde"], make_folds(task.clips, ["label"], Splitting()), 0)
    for measure in ("importance", "correlation"):
        assert set(table.nlargest(2, measure)["feature"]) == {"a", "b"}
