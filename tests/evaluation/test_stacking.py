import numpy as np
import pandas as pd
import pytest
import soundfile
import voxtraits as vt
from sklearn.linear_model import LinearRegression
from support import make_tables
from voxtraits.evaluation.stacking import weigh
from voxtraits.evaluation.target import Target


def two_sided_study(speakers=150, seed=0, **keys):
    """The trait is the sum of what two sets know. A third knows nothing."""
    rng = np.random.default_rng(seed)
    ids = pd.Index([f"s{number}" for number in range(speakers)], name="clip")
    sets = {name: pd.DataFrame(rng.normal(size=(speakers, 4)), ids) for name in ("a", "b")}
    sets["noise"] = pd.DataFrame(rng.normal(size=(speakers, 200)), ids)
    trait = sets["a"][0] + sets["b"][0] + 0.5 * rng.normal(size=speakers)
    if keys.get("labels") == "classes":
        trait = pd.cut(trait, [-9, -0.6, 0.6, 9], labels=["x", "y", "z"]).astype(str)
    table = pd.DataFrame({"clip": ids, "speaker": ids, "t": trait.to_numpy()})
    table["split"] = np.resize(["train", "train", "dev", "test"], speakers)
    return vt.Corpus.from_frame(table, traits=["t"], **keys), sets


def headlines(result):
    return result.scores.query("headline").set_index("features")["estimate"]


def test_the_weights_are_those_of_a_regression_without_negative_ones_and_shrunk():
    rng = np.random.default_rng(0)
    truth, names = rng.normal(3, 1, 200), np.arange(200).astype(str)
    inner = np.array([truth, 0.3 * truth, -truth]) + rng.normal(size=(3, 200))
    target = Target("t", names, names, None, truth, classes=(), headline="pearson")
    blend = weigh(inner, target, np.zeros(200, int)).blend
    plain = LinearRegression(positive=True).fit(inner.T, truth)
    kept = 1 - 2 / (200 * np.corrcoef(truth, inner)[0, 1:] ** 2)
    np.testing.assert_allclose(blend.weights, plain.coef_ * kept)
    assert blend.output(inner).mean() == pytest.approx(truth.mean())
    assert blend.weights[2] == 0


def test_the_stacks_inner_score_gains_nothing_from_its_own_weights():
    rng, names, found = np.random.default_rng(0), np.arange(40).astype(str), []
    for _ in range(100):
        target = Target("t", names, names, None, rng.normal(size=40), classes=())
        output = weigh(rng.normal(size=(8, 40)), target, np.zeros(40, int)).output
        found.append(np.corrcoef(output, target.score)[0, 1])
    assert np.mean(found) < 0.06


@pytest.mark.parametrize(
    ("labels", "protocol"),
    [("none", "nested"), ("classes", "nested"), ("median", "given"), ("tertiles", "holdout")],
)
def test_selected_gains_from_two_sets_and_ignores_noise(labels, protocol):
    corpus, sets = two_sided_study(300, labels=labels)
    result = vt.evaluate(corpus, sets, ["ridge"], protocol=protocol, cores=1)
    scores, weights = headlines(result), result.weights.set_index("features")
    assert scores["selected"] == scores["stack"] > max(scores["a"], scores["b"]) + 0.05
    assert weights["weight"].sum() == pytest.approx(1)
    assert weights["weight"]["noise"] < 0.12
    assert (weights["stack_selected"] == 1).all()


def test_leaving_one_out_stacks_too():
    corpus, sets = two_sided_study(40)
    del sets["noise"]
    scores = headlines(vt.evaluate(corpus, sets, ["ridge"], protocol="leave_one_out", cores=1))
    assert scores["stack"] > max(scores["a"], scores["b"]) + 0.1


def test_the_test_speakers_scores_move_neither_weights_nor_predictions():
    table, features = make_tables(speakers=60)
    table["split"] = np.where(table["speaker"].str[-1].isin(list("012")), "test", "train")
    sets, found = {"a": features[["x0", "x2"]], "b": features[["x1", "x3"]]}, []
    for own in (table, table.assign(t=table["t"].mask(table["split"] == "test", -table["t"]))):
        corpus = vt.Corpus.from_frame(own, traits=["t"])
        result = vt.evaluate(corpus, sets, ["ridge"], protocol="given", cores=1)
        found.append(result.predictions.query("model == 'stack'")["score"].to_numpy())
    np.testing.assert_array_equal(*found)


def test_there_is_no_stack_of_one_set_or_when_it_is_off():
    corpus, sets = two_sided_study(40)
    for features, keys in [(sets["a"], {}), (sets, {"stack": False})]:
        result = vt.evaluate(corpus, features, ["ridge"], cores=1, **keys)
        assert "stack" not in set(result.scores["model"])
        assert result.weights.empty


def test_a_stack_transfers_whatever_the_order_of_the_columns():
    (corpus, sets), (other, theirs) = two_sided_study(), two_sided_study(seed=1)
    result = vt.evaluate(corpus, sets, ["ridge"], cores=1)
    table = result.transfer(other, {name: own.iloc[:, ::-1] for name, own in theirs.items()})
    assert table.query("headline")["model"].item() == "stack"
    assert table.query("headline")["estimate"].item() > 0.85


class Pitch(vt.Extractor):
    names = ("pitch",)

    def __call__(self, samples, rate):
        return [np.abs(np.fft.rfft(samples, rate)).argmax()]


class Length(vt.Extractor):
    names = ("seconds",)

    def __call__(self, samples, rate):
        return [len(samples) / rate]


def test_a_saved_stack_predicts_what_it_was_fitted_to(tmp_path):
    rng, names = np.random.default_rng(0), [f"s{number}.wav" for number in range(60)]
    hz, seconds = rng.uniform(100, 300, 60), rng.uniform(0.5, 1, 60)
    for name, own, length in zip(names, hz, seconds, strict=True):
        samples = np.sin(2 * np.pi * own * np.arange(0, length, 1 / 16000))
        soundfile.write(tmp_path / name, 0.1 * samples + rng.normal(0, 0.05, len(samples)), 16000)
    table = pd.DataFrame({"file": names, "speaker": names, "t": hz / 200 + 2 * seconds})
    corpus = vt.Corpus.from_frame(table, path=tmp_path, traits=["t"], preprocess={"speech": False})
    sets = [vt.extract(corpus, Pitch), vt.extract(corpus, Length)]
    vt.evaluate(corpus, sets, ["ridge", LinearRegression()], cores=1).save_model(tmp_path / "model")
    model = vt.load_model(
        tmp_path / "model", trust=True, plugins={"pitch": Pitch, "length": Length}
    )
    assert model.manifest.traits["t"].model == "stack"
    assert "| stack of " in (tmp_path / "model/README.md").read_text()
    scored = model.predict([tmp_path / name for name in names], speech=False)
    np.testing.assert_allclose(scored["score"], table["t"], atol=0.2)
