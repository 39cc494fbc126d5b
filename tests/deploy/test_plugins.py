"""From audio to a saved model in a notebook, with built-ins and with plug-ins."""

import shutil
import sys

import numpy as np
import pandas as pd
import pytest
import voxtraits as vt
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.neighbors import KNeighborsRegressor
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import SVC
from support import PLUGINS, voxtraits, write_small_study

QUICK = {"folds": 2, "inner_folds": 2, "resamples": 100, "confounds": False, "cores": 1}
CLIP = "audio/synthetic003_1.flac"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_small_study(tmp_path_factory.mktemp("study"))


@pytest.fixture(scope="module")
def corpus(folder):
    return vt.read_corpus(folder / "study.yaml")


class Peak(vt.Extractor):
    names = ("peak", "median")

    def __init__(self, power=1):
        self.power = power

    def __call__(self, samples, rate):
        return np.quantile(np.abs(samples), [1, 0.5]) ** self.power


def probability(model, folder, **options):
    return vt.load_model(model, **options).predict(folder / "data" / CLIP)["probability"].item()


def test_built_ins_need_no_trust(corpus, folder, tmp_path):
    prosody = vt.extract(corpus, "prosody")
    assert prosody.index.tolist() == corpus.clips["clip"].tolist()
    sets = {"mine": prosody * 2, "prosody": prosody[::-1]}
    with pytest.warns(UserWarning, match="cannot use mine"):
        vt.evaluate(corpus, sets, "ridge", **QUICK).save_model(tmp_path / "model")
    assert list(vt.load_model(tmp_path / "model").recipes) == ["prosody"]
    assert 0 < probability(tmp_path / "model", folder) < 1


def test_changed_features_are_not_saved_under_their_old_name(corpus, tmp_path):
    features = vt.extract(corpus, "loudness")
    features.iloc[1, 0] += 0.01 * features.iloc[:, 0].std()
    result = vt.evaluate(corpus, features, "ridge", **QUICK)
    with pytest.raises(vt.InputError, match="values and columns unchanged"):
        result.save_model(tmp_path / "model")


def test_a_model_replaces_no_other_folder(corpus, folder):
    with pytest.raises(vt.InputError, match="is not a saved model"):
        vt.evaluate(corpus, "loudness", "ridge", **QUICK).save_model(folder / "data")


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(
    "estimator",
    [
        SVC(),
        KNeighborsRegressor(3),
        GradientBoostingClassifier(n_estimators=5),
        make_pipeline(FunctionTransformer(np.tanh), MLPClassifier(4, max_iter=20)),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
def test_a_saved_estimator_gives_the_fitted_ones_scores(corpus, tmp_path, monkeypatch, estimator):
    features, fitted = vt.extract(corpus, Peak, power=2), []
    vt.extract(corpus, Peak, power=3)
    result = vt.evaluate(corpus, features, [estimator], **QUICK)
    final_model = sys.modules[vt.Result.__module__].final_model
    monkeypatch.setattr(
        sys.modules[vt.Result.__module__],
        "final_model",
        lambda *arguments: fitted.append(final_model(*arguments)) or fitted[0],
    )
    result.save_model(tmp_path / "model")
    with pytest.raises(vt.InputError, match=r"needs code .*peak .*--trust"):
        vt.load_model(tmp_path / "model")
    files = corpus.dataset.recordings.parent / "audio"
    model = vt.load_model(tmp_path / "model", trust=True, plugins={"peak": Peak})
    np.testing.assert_allclose(
        model.predict(files)["probability"].dropna(), fitted[0].own_scores["probability"], atol=1e-6
    )


def test_a_lambda_is_refused_when_saving_and_not_when_opening(corpus, tmp_path):
    model = make_pipeline(FunctionTransformer(lambda x: x), SVC())
    with pytest.raises(vt.InputError, match="functions with names"):
        vt.evaluate(corpus, "loudness", model, **QUICK).save_model(tmp_path / "model")
    assert not list(tmp_path.iterdir())


def test_a_plugins_file_runs_only_when_trusted_and_unchanged(folder, tmp_path):
    study = shutil.copytree(folder, tmp_path / "study")
    vt.evaluate(vt.read_corpus(study / "study.yaml"), **QUICK).save_model(study / "model")
    expected = probability(study / "model", folder, trust=True)
    moved = study.rename(tmp_path / "moved")
    assert probability(moved / "model", folder, trust=True) == expected

    (moved / "mine.py").write_text(PLUGINS + "open(__file__ + '.ran', 'w').close()\n")
    refusal = voxtraits("predict", "model", f"data/{CLIP}", cwd=moved, ok=False)
    assert "loudness (" in refusal
    assert not (moved / "mine.py.ran").exists()
    with pytest.raises(vt.InputError, match="has changed since the model was trained"):
        vt.load_model(moved / "model", trust=True)
    named = ["--trust", "--plugin", "loudness=mine.py:Loudness", "--csv", "out.csv"]
    voxtraits("predict", "model", f"data/{CLIP}", *named, cwd=moved)
    assert pd.read_csv(moved / "out.csv")["probability"].item() == expected


def test_an_edited_plugin_gives_its_new_values(folder, tmp_path):
    study = shutil.copytree(folder, tmp_path / "study")
    corpus = vt.read_corpus(study / "study.yaml", cache=tmp_path / "cache")
    before = vt.extract(corpus, "loudness")
    (study / "mine.py").write_text(PLUGINS.replace("GAIN = 1", "GAIN = 2"))
    np.testing.assert_allclose(vt.extract(corpus, "loudness"), 2 * before)


def test_an_extractor_that_miscounts_is_named(corpus):
    class Short(Peak):
        names = ("a", "b", "c")

    with pytest.raises(vt.InputError, match="'short' has 3 names, but gave 2 values"):
        vt.extract(corpus, Short)


def test_a_frame_with_copies_and_fusion_equals_the_name(corpus):
    name = "loudness+prosody@time_mask"
    frame = vt.extract(corpus, name).sample(frac=1, random_state=0)
    by_frame, by_name = (vt.evaluate(corpus, given, "ridge", **QUICK) for given in (frame, name))
    pd.testing.assert_frame_equal(by_frame.predictions, by_name.predictions, check_exact=True)
    assert len(frame) == 3 * len(corpus.clips)


def test_mistakes_around_an_extractor_are_named(folder, tmp_path):
    corpus = vt.read_corpus(folder / "study.yaml")
    odd, plain = vt.extract(corpus, Peak, power=np.float32(2)), vt.extract(corpus, Peak)
    with pytest.raises(vt.InputError, match="unexpected keyword argument 'pow'"):
        vt.extract(corpus, Peak, pow=2)
    with pytest.raises(vt.InputError, match="Did you mean 'time_warp'"):
        vt.extract(corpus, "peak@time_wrap")
    with pytest.raises(vt.InputError, match="need the same augmentation"):
        vt.evaluate(corpus, {"f": [plain, "loudness@time_mask"]}, "ridge", **QUICK)
    with pytest.raises(vt.InputError, match=r"'power' .* cannot be stored"):
        vt.evaluate(corpus, odd, "ridge", **QUICK).save_model(tmp_path / "model")
    with pytest.raises(vt.InputError, match="both called 'loudness'"):
        vt.evaluate(corpus, "loudness", {"loudness": SVC()}, **QUICK).save_model(tmp_path / "model")
