"""Leaks by content: copied audio, copied rows, and a feature that is the trait."""

import numpy as np
import pandas as pd
import pytest
import soundfile
import soxr
import voxtraits as vt
from support import RATE, make_tables, make_task, speech
from voxtraits.config.learning import Splitting
from voxtraits.evaluation.bootstrap import Bootstrap
from voxtraits.evaluation.covariates import Covariates
from voxtraits.evaluation.sign_flips import flip_table
from voxtraits.evaluation.splits import make_folds
from voxtraits.evaluation.target import make_targets
from voxtraits.features.leaks import equal_rows
from voxtraits.features.table import Features

TABLE, FEATURES = make_tables(speakers=40)
QUICK = {"models": "ridge", "folds": 2, "inner_folds": 2, "resamples": 100, "cores": 1}
RNG = np.random.default_rng(0)
HZ = RNG.integers(90, 290, 300) + 0.5
TIME = np.arange(RATE) / RATE


def corpus_of(folder, sounds):
    for name, (samples, rate) in sounds.items():
        soundfile.write(folder / name, samples, rate)
    table = pd.DataFrame({"file": list(sounds), "t": range(len(sounds))})
    table["speaker"] = table["file"].str[0]
    return vt.Corpus.from_frame(
        table, traits=["t"], path=folder, max_excluded=1, preprocess={"speech": False}
    )


def test_a_recording_is_found_in_any_encoding_under_another_speaker(tmp_path):
    sounds = {f"{who}.wav": (speech(seed), RATE) for seed, who in enumerate("abcde")}
    sounds["v.mp3"] = soxr.resample(speech(0), RATE, 44100), 44100
    sounds["w.ogg"] = speech(1), RATE
    sounds["x.flac"] = soxr.resample(np.r_[np.zeros(5000), -0.3 * speech(2)], RATE, 8000), 8000
    sounds["d2.mp3"] = speech(3), RATE
    corpus = corpus_of(tmp_path, sounds)
    assert corpus.sources["file"].tolist() == ["d.wav", "e.wav", "d2.mp3"]
    assert "same audio as v.mp3, filed under speaker v" in corpus.excluded["reason"][0]


@pytest.mark.parametrize("kind", ["one tone", "one noise", "no noise"])
def test_like_sounds_are_no_copies(tmp_path, kind):
    def sound(n):
        noise = np.random.default_rng(0 if kind == "one noise" else n).normal(0, 0.01, RATE)
        hz = 300 + 7 * n * (kind != "one tone")
        return 0.3 * np.sin(2 * np.pi * hz * TIME) + noise * (kind != "no noise"), RATE

    assert corpus_of(tmp_path, {f"{n}.wav": sound(n) for n in range(8)}).excluded.empty


def test_copied_rows_are_left_out_unless_kept():
    twins = TABLE[TABLE["speaker"] == "s1"].assign(speaker="twin", clip=lambda t: t["clip"] + "b")
    copied = FEATURES.loc[twins["clip"].str[:-1]].set_axis(twins["clip"])
    table, features = pd.concat([TABLE, twins]), pd.concat([FEATURES, copied])
    result = vt.evaluate(vt.Corpus.from_frame(table, traits=["t"]), features, **QUICK)
    assert set(table["speaker"]) - set(result.predictions["speaker"]) == {"s1", "twin"}
    assert result.corpus.excluded["reason"].str.startswith("has the same row").all()
    kept = vt.Corpus.from_frame(table, traits=["t"], equal_rows="keep")
    assert vt.evaluate(kept, features, **QUICK).corpus.excluded.empty


def counts_and_rates():
    words, pauses = RNG.integers(1, 30, (2, 300))
    return np.c_[words, pauses, words / pauses, words / 10]


@pytest.mark.parametrize(
    "x",
    [
        RNG.poisson(1, (300, 6)),
        RNG.poisson(0.03, (300, 200)),
        RNG.normal(size=(300, 2)).round(1),
        counts_and_rates(),
        np.c_[np.log(HZ), HZ / 3, HZ**0.5, HZ**0.3, 1 / HZ, RNG.integers(50, 90, (300, 3))],
        np.where(np.arange(300)[:, None] < 3, 0, RNG.normal(size=(300, 20))),
        np.where(np.arange(300)[:, None] < 2, np.nan, RNG.normal(size=(300, 20))),
        RNG.normal(size=(5, 20))[np.arange(300) % 5],
        RNG.normal(size=(400, 20))[RNG.integers(0, 400, 300)],
    ],
    ids=[
        "counts",
        "words",
        "coarse",
        "rates",
        "one measure",
        "zeros",
        "empty",
        "script",
        "dealt script",
    ],
)
def test_rows_that_are_equal_by_chance_or_by_script_stay(x):
    assert not equal_rows(x.astype(np.float32), [str(n // 5 + n % 2 * 100) for n in range(300)])


def test_one_table_under_two_corpora_is_no_transfer():
    result = vt.evaluate(vt.Corpus.from_frame(TABLE, traits=["t"]), FEATURES, **QUICK)
    other = vt.Corpus.from_frame(TABLE.assign(speaker="x" + TABLE["speaker"]), traits=["t"])
    with pytest.raises(vt.InputError, match="share rows of features"):
        result.transfer(other, FEATURES)


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("same", lambda t: t.mask(t == t.max(), -99)),
        ("turned", lambda t: (6 - 10 * t).round().mask(t > 1)),
        ("ranks", lambda t: np.exp(2 * t)),
        ("half", lambda t: t > 0),
        ("openness_score", lambda t: t + RNG.normal(0, 0.2, len(t))),
    ],
)
def test_a_feature_that_is_the_trait_is_refused(name, make):
    corpus = vt.Corpus.from_frame(TABLE.rename(columns={"t": "openness"}), traits=["openness"])
    with pytest.raises(vt.InputError, match=f"'{name}' is openness itself"):
        vt.evaluate(corpus, FEATURES.assign(**{name: make(TABLE["t"]).to_numpy()}), **QUICK)


def test_the_items_are_no_features():
    items = pd.DataFrame({"Q1": TABLE["t"].round() + 3, "Q2": (TABLE["t"] + 0.2).round() + 3})
    corpus = vt.Corpus.from_frame(TABLE.join(items), questionnaire={"key": {"u": [1, 2]}})
    with pytest.raises(vt.InputError, match="questionnaire's items"):
        vt.evaluate(corpus, FEATURES.assign(Q2=items["Q2"].to_numpy()), **QUICK)


def test_a_shared_prompt_makes_no_copies(tmp_path):
    sounds = {f"{n}.wav": (np.r_[speech(9), 0.5 * speech(n)], RATE) for n in range(4)}
    assert corpus_of(tmp_path, sounds).excluded.empty


def test_a_copied_row_is_found_when_rounded_and_beside_empty_rows():
    x = np.c_[np.random.default_rng(0).normal(size=(120, 10)), np.arange(120)].astype(np.float32)
    x[3] = x[0].round(6)
    x[10:13], x[20:23], x[30:33, :5], x[30:33, 5:] = 0, np.nan, 0, np.nan
    assert equal_rows(x, list(map(str, range(120)))) == {0: 3, 3: 0}


def test_a_transfer_knows_some_shared_people_and_takes_columns_in_any_order():
    result = vt.evaluate(vt.Corpus.from_frame(TABLE, traits=["t"]), FEATURES, **QUICK)
    table, features = make_tables(speakers=40, seed=1)
    other = vt.Corpus.from_frame(table, traits=["t"])
    pd.testing.assert_frame_equal(
        *(result.transfer(other, f) for f in (features, features.iloc[:, ::-1]))
    )
    ours = table["speaker"].map(TABLE.groupby("speaker")["t"].first())
    table = table.assign(t=ours.where(table["speaker"].str.len() == 2, table["t"]))
    shared = vt.Corpus.from_frame(table.assign(speaker=table["speaker"].str.upper()), traits=["t"])
    with pytest.raises(vt.InputError, match="same ids and the same scores"):
        result.transfer(shared, features)


def test_speakers_whose_recordings_overlap_are_linked(tmp_path):
    talk = np.concatenate([speech(seed) for seed in range(3)])
    sounds = {"a.wav": talk[: -RATE // 2], "b.wav": speech(4), "c.wav": talk[RATE // 2 :]}
    corpus = corpus_of(tmp_path, {name: (samples, RATE) for name, samples in sounds.items()})
    assert corpus.clips["linked_to"].fillna("").tolist() == ["a", "", "a"]


@pytest.mark.parametrize("protocol", ["nested", "holdout", "leave_one_out", "given"])
def test_linked_speakers_are_on_one_side_of_every_split(protocol):
    target = make_task(speakers=60).target
    number = pd.Series(target.speakers).str[1:].astype(int)
    split = np.array(["train", "test", "dev", "train", "train"])[number % 5]
    links = ("s" + (number // 2 * 2).astype(str)).where(number < 12)
    clips = target.frame().assign(split=split, linked_to=links)
    folds = make_folds(clips, [target], Splitting(protocol=protocol))
    for fold in folds:
        roles = fold.roles(target)
        assert (roles == -1).any()
        sides = pd.Series(roles == -1 if protocol == "given" else roles)
        assert (sides.groupby(links).nunique() == 1).all()


def linked_pairs(seed):
    """Noise for 16 people, each of whom is there under two ids."""
    rng, person = np.random.default_rng(seed), np.arange(32) // 2
    ids = pd.Index([f"s{number:02}" for number in range(32)])
    score, x = (rng.normal(size=(16, n))[person] + 0.2 * rng.normal(size=(32, n)) for n in (1, 6))
    clips = pd.DataFrame({"clip": ids, "speaker": ids, "linked_to": ids[2 * person]})
    summary = pd.DataFrame({"trait": ["t"], "classes": "{}", "headline": "speaker_pearson"})
    target = make_targets(["t"], clips, pd.DataFrame({"clip": ids, "t": score[:, 0]}), summary)["t"]
    return clips, target, Features(ids, [*"abcdef"], x)


def test_linked_speakers_do_not_predict_each_other():
    p_values = []
    for clips, target, features in map(linked_pairs, range(40)):
        flips = flip_table([target], [features], Covariates.of(clips, []), 0)
        p_values.append(flips["p_value"].item())
    assert (np.array(p_values) < 0.05).sum() <= 5


def test_linked_speakers_are_dealt_and_resampled_as_one():
    for clips, target, _ in map(linked_pairs, range(10)):
        tested = make_folds(clips, [target], Splitting()).table.query("inner == -1")
        assert sorted(tested.groupby("fold").size()) == [6, 6, 6, 6, 8]
    values = Bootstrap.of(clips, 50, 0).means(clips["speaker"], np.ones(32), np.arange(32) % 2)
    assert (values == 0.5).all()


@pytest.mark.parametrize("bands", [2, 3, 9])
def test_a_feature_that_cuts_the_score_into_bands_is_refused(bands):
    corpus = vt.Corpus.from_frame(TABLE, traits=["t"], labels="none")
    cut = pd.qcut(TABLE["t"], bands, labels=False).to_numpy()
    with pytest.raises(vt.InputError, match="'group' is t itself"):
        vt.evaluate(corpus, FEATURES.assign(group=cut), **QUICK)


def test_a_copy_of_the_score_is_found_beside_missing_codes():
    copy = (TABLE["t"] + 3).mask(TABLE["speaker"].isin(["s1", "s2", "s3"]), -1).to_numpy()
    with pytest.raises(vt.InputError, match="'x' is t itself"):
        vt.evaluate(vt.Corpus.from_frame(TABLE, traits=["t"]), FEATURES.assign(x=copy), **QUICK)


def test_a_good_feature_with_a_value_for_each_speaker_is_no_leak():
    table = TABLE.drop_duplicates("speaker")
    features = FEATURES.loc[table["clip"]]
    assert vt.evaluate(vt.Corpus.from_frame(table, traits=["t"]), features, **QUICK).findings[
        "holds"
    ][0]
