import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import soundfile
from support import RATE, learner, make_task, speech, voxtraits
from voxtraits import InputError, load_model
from voxtraits.corpus.demo import utterance
from voxtraits.deploy.bundle import TraitModel, answers, load_bundle, save_bundle
from voxtraits.evaluation.tuning import tune
from voxtraits.plugins import MODEL, choices

# Built from the synthetic demo. Every later release must open it and give these numbers.
VERSION_1 = Path(__file__).parent / "format_1"
GRIDS = {
    "ridge": {"alpha": [1], "gamma": ["auto"]},
    "svm": {"C": [1], "gamma": ["auto"]},
    "knn": {"k": [3]},
    "forest": {"trees": [5], "depth": [None]},
    "logistic": {"C": [1]},
    "cnn": {"epochs": [2]},
}


@pytest.fixture
def voices(tmp_path):
    for name, dynamics in (("flat", -1), ("lively", 1)):
        (tmp_path / "audio" / name).mkdir(parents=True)
        for take in range(2):
            rng = np.random.default_rng(take)
            samples = utterance(np.array([dynamics, 0, 0, 0, 0]), True, False, rng)
            soundfile.write(tmp_path / f"audio/{name}/{take}.wav", rng.normal(samples, 0.002), RATE)
    return tmp_path / "audio"


@pytest.mark.parametrize("folder", sorted(VERSION_1.parent.glob("format_1*")), ids=lambda f: f.name)
def test_format_1_opens_and_gives_its_numbers(folder):
    models = load_bundle(folder).models
    expected = json.loads((folder / "expected.json").read_text())
    for trait, model in models.items():
        found = answers(model.entry, model.pipeline.output(np.array(expected["features"])))
        np.testing.assert_allclose(found["probability"], expected[trait], atol=1e-6)
        assert np.isnan(found["score"]).all()


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("name", choices(MODEL, {}))
def test_every_model_survives_saving(tmp_path, name, classes):
    bundle = load_bundle(VERSION_1)
    task = make_task(40)
    if classes == 3:
        label = np.digitize(task.target.score, [-0.6, 0.6])
        target = replace(task.target, label=label, score=None, classes=(*"abc",), headline="uar")
        task = replace(task, target=target)
    own = learner(name, GRIDS.get(name, {"widths": [[4, 2]], "epochs": [2]}))
    pipeline = tune(own, task, pd.factorize(task.target.speakers)[0] % 2).pipeline
    clip_sd = pipeline.preparer.clip_sd if np.isfinite(pipeline.preparer.clip_sd) else None
    changes = {"model": name, "params": pipeline.models[0].get_params(), "clip_sd": clip_sd}
    changes |= {"copies": len(pipeline.models), "readout": pipeline.readout}
    entry = bundle.models["extraversion"].entry.model_copy(update=changes)
    bundle.manifest.traits = {"t": entry}
    bundle.models = {"t": TraitModel(entry, pipeline, np.zeros(3))}
    save_bundle(tmp_path, bundle, "")
    restored = load_bundle(tmp_path).models["t"].pipeline
    np.testing.assert_allclose(restored.output(3 * task.x), pipeline.output(3 * task.x), atol=1e-9)
    assert restored.readout == pipeline.readout


@pytest.mark.parametrize(
    ("file", "change", "message"),
    [
        (
            "model.json",
            lambda b: b.replace(b'"format_version": 1', b'"format_version": 99'),
            "Upgrade",
        ),
        ("model.json", lambda b: b.replace(b"16000", b"8000"), "damaged"),
        ("model.json", lambda b: b[:100], "damaged"),
        ("weights.safetensors", lambda b: b[:-1] + bytes([b[-1] ^ 1]), "damaged"),
    ],
)
def test_newer_and_damaged_models_are_refused(tmp_path, file, change, message):
    shutil.copytree(VERSION_1, tmp_path / "model")
    (tmp_path / "model" / file).write_bytes(change((VERSION_1 / file).read_bytes()))
    with pytest.raises(InputError, match=message):
        load_model(tmp_path / "model")


def test_a_file_scores_the_same_alone_and_in_a_batch_with_a_bad_one(voices):
    (voices / "flat/bad.wav").write_text("not audio")
    model = load_model(VERSION_1)
    batch, alone = model.predict(voices), model.predict(voices / "lively/1.wav")
    assert batch[batch["file"] == alone["file"][0]].to_csv(index=False) == alone.to_csv(index=False)
    unscored = batch[batch["probability"].isna()]
    assert unscored["trait"].tolist() == list(model.models)
    assert unscored["note"].str.contains("cannot be decoded").all()


def test_speakers_flags_and_marks(voices):
    model = load_model(VERSION_1)
    table = model.predict(voices, by="speaker", pattern="{speaker}/*").set_index(
        ["trait", "speaker"]
    )
    flat, lively = table.loc["extraversion", ["probability", "percentile"]].to_numpy()
    assert flat[0] < 0.5 < lively[0]
    assert flat[1] < 50 < lively[1]
    assert table["beats_chance"].groupby("trait").all().to_dict() == {
        "extraversion": True,
        "openness": False,
    }
    assert not table["note"].str.contains("unlike").any()
    soundfile.write(voices / "odd.wav", np.sign(speech()[:8000]) * 0.9, RATE)
    assert (
        model.predict(voices / "odd.wav", speech=False)["note"][0].count("unlike the training data")
        == 2
    )


def test_the_command_writes_csv_but_not_over_other_files(voices):
    (voices / "scores.csv").write_text("speaker,score\n")
    assert "holds no predictions" in voxtraits(
        "predict", VERSION_1, ".", "--csv", "scores.csv", cwd=voices, ok=False
    )
    voxtraits("predict", VERSION_1, ".", "--by", "clip", "--csv", "out.csv", cwd=voices)
    assert len(pd.read_csv(voices / "out.csv").dropna(subset="probability")) == 8


@pytest.mark.parametrize("call", ["write_bytes", "write_text", "rename"])
def test_an_interrupted_save_leaves_the_previous_model(tmp_path, monkeypatch, call):
    shutil.copytree(VERSION_1, tmp_path / "model")
    bundle, original = load_bundle(VERSION_1), getattr(Path, call)

    def interrupted(*arguments, **options):
        monkeypatch.undo()
        original(*arguments, **options)
        raise KeyboardInterrupt

    monkeypatch.setattr(Path, call, interrupted)
    with pytest.raises(KeyboardInterrupt):
        save_bundle(tmp_path / "model", bundle, "new")
    assert [path.name for path in tmp_path.iterdir()] == ["model"]
    for file in VERSION_1.iterdir():
        assert (tmp_path / "model" / file.name).read_bytes() == file.read_bytes()


def test_a_new_model_keeps_the_users_files_in_its_folder(tmp_path):
    shutil.copytree(VERSION_1, tmp_path / "model")
    save_bundle(tmp_path / "model", load_bundle(VERSION_1), "new")
    assert (tmp_path / "model/README.md").read_text() == "new"
    assert (tmp_path / "model/expected.json").exists()
