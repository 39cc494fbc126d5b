"""What a saved model says for each kind of target."""

import numpy as np
import pandas as pd
import pytest
import voxtraits as vt
from safetensors.numpy import load_file
from sklearn.svm import SVC
from support import write_small_study

QUICK = {"folds": 2, "inner_folds": 2, "resamples": 100, "cores": 1}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = write_small_study(tmp_path_factory.mktemp("study"))
    scores = pd.read_csv(folder / "data/scores.csv")
    scores["percent"] = 25 * (scores["extraversion"] - 1)
    scores["kind"] = pd.qcut(scores["extraversion"], 3, ["shy", "calm", "loud"])
    scores.to_csv(folder / "data/scores.csv", index=False)
    return folder


def read(folder, trait, labels):
    dataset = {"traits": [trait], "labels": labels, "scale": None}
    if trait == "percent":
        dataset["scale"] = [-50, 150]
    return vt.read_corpus(folder / "study.yaml", datasets={"study": dataset})


def predict(folder, by, **options):
    model = vt.load_model(folder / "model", trust=True)
    return model.predict(folder / "data/audio", by=by, **options).dropna(subset="beats_chance")


@pytest.mark.parametrize(("labels", "model"), [("none", "ridge"), ("median", "svm")])
def test_scores_are_in_the_users_units_and_intervals_narrow_with_more_clips(folder, labels, model):
    corpus = read(folder, "percent", labels)
    vt.evaluate(corpus, "loudness", model, **QUICK).save_model(folder / "model")
    clips, speakers = predict(folder, "clip"), predict(folder, "speaker", pattern="{speaker}_*")
    measured = pd.read_csv(folder / "data/scores.csv", index_col="speaker")["percent"]
    measured = measured[speakers["speaker"]].to_numpy()
    assert np.abs(speakers["score"] - measured).mean() < 0.7 * measured.std()
    assert ((speakers["low"] < measured) & (measured < speakers["high"])).mean() > 0.9
    assert (speakers["high"] - speakers["low"]).max() < (clips["high"] - clips["low"]).min()
    assert clips["probability"].notna().all() == (labels != "none")


def test_classes_come_back_by_name(folder):
    result = vt.evaluate(read(folder, "kind", "classes"), "loudness", [SVC()], **QUICK)
    result.save_model(folder / "model")
    table = predict(folder, "speaker", pattern="{speaker}_*")
    truth = pd.read_csv(folder / "data/scores.csv", index_col="speaker")["kind"]
    assert (table["label"] == truth[table["speaker"]].to_numpy()).mean() > 0.6
    assert table[["score", "low", "high", "percentile"]].isna().all(axis=None)


class Noise(vt.Extractor):
    names = ("first",)
    description = "one sample's parity"

    def __call__(self, samples, rate):
        return [len(samples) % 2]


def test_a_model_does_not_beat_chance_on_the_strength_of_a_table(folder):
    corpus = read(folder, "percent", "none")
    table = corpus.targets.set_index("clip").set_axis(["telling"], axis=1)
    table += np.random.default_rng(0).normal(size=table.shape) * table.std().item() / 4
    result = vt.evaluate(
        corpus, {"table": table, "noise": vt.extract(corpus, Noise)}, "ridge", **QUICK
    )
    assert result.findings["holds"][0]
    with pytest.warns(UserWarning, match="cannot use table"):
        result.save_model(folder / "model")
    model = vt.load_model(folder / "model", trust=True, plugins={"noise": Noise})
    assert not model.manifest.traits["percent"].beats_chance
    assert "noise: one sample's parity" in (folder / "model/README.md").read_text()


def test_the_training_clips_are_stored_once_for_all_traits(tmp_path):
    data = write_small_study(tmp_path) / "data"
    table = pd.read_csv(data / "recordings.csv").merge(pd.read_csv(data / "scores.csv"))
    corpus = vt.Corpus.from_frame(table, path=data, traits=["extraversion", "openness"])
    vt.evaluate(corpus, "prosody", "ridge", folds=3).save_model(tmp_path / "model")
    stored = load_file(tmp_path / "model/weights.safetensors")
    assert [name for name in stored if "support" in name] == ["extraversion/model/support_"]
    model = vt.load_model(tmp_path / "model").models["openness"].pipeline.models[0]
    np.testing.assert_array_equal(model.support_, stored["extraversion/model/support_"])
