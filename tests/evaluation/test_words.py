"""Studies with words: what is claimed, what counts as an observation, and their models."""

import numpy as np
import pandas as pd
import pytest
import voxtraits as vt
from beyond_words import follows_words, trial
from simulation import Cell
from support import talk_of, voxtraits, write_small_study
from voxtraits.evaluation.repeats import merged
from voxtraits.evaluation.splits import make_folds
from voxtraits.models.base import Rows


def text_study(encoders, speakers=40, rows=1, **keys):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"speaker": np.arange(speakers), "t": rng.normal(size=speakers)})
    table["text"] = [talk_of(trait, rng) + " zebrafinch" for trait in table["t"]]
    table["fold"] = table["speaker"] % 4
    table = table.loc[table.index.repeat(np.resize(rows, speakers))]
    return vt.Corpus.from_frame(table, traits=["t"], encoders=encoders, **keys)


def claim(result, name):
    return result.findings.set_index("claim").loc[name]


def test_a_transcript_that_spans_several_clips_is_one_observation(encoders):
    """The folds are the same, as they would otherwise be dealt by the numbers of clips."""
    once, often = (text_study(encoders, rows=rows, labels="none") for rows in (1, [1, 9, 3]))
    folds = []

    def same_folds(*arguments):
        folds.append(make_folds(*arguments))
        return folds[0]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("voxtraits.evaluation.evaluate.make_folds", same_folds)
        results = [vt.evaluate(own, models=["ridge", "knn"], cores=1) for own in (once, often)]
    pd.testing.assert_frame_equal(results[0].scores, results[1].scores)
    assert results[1].reliability["one_clip"].isna().all()


def test_clips_with_their_own_ratings_train_on_their_transcripts_mean():
    rows = Rows(
        np.eye(2)[[0, 0, 0, 1]], np.array([0, 1, 1, 0]), np.arange(4.0), np.zeros(4), np.eye(4)
    )
    once = merged(rows, np.array([5, 5, 5, 7]))
    assert (once.target.tolist(), once.y.tolist(), len(once.x)) == ([1, 3], [1, 0], 2)


def test_the_findings_name_what_was_used(encoders):
    corpus = text_study(encoders, 80)
    words, truth = vt.extract(corpus, "words"), corpus.targets.set_index("clip")["t"]
    sound = (truth + np.random.default_rng(1).normal(0, 0.3, 80)).to_frame("pitch")
    alone = vt.evaluate(corpus, {"renamed": words}, ["ridge"])
    assert claim(alone, "predicts")["sentence"].startswith("The words predict t better")
    assert "voice" not in " ".join(alone.findings["sentence"])
    assert "beyond_words" not in set(alone.findings["claim"])
    for sets in ({"words": words, "sound": sound}, {"words+sound": [words, sound]}):
        both = vt.evaluate(corpus, sets, ["ridge"])
        assert claim(both, "predicts")["sentence"].startswith("The voice and the words together")
        assert claim(both, "beyond_words")["holds"]
        assert "encoder" not in claim(both, "beyond_words")["sentence"]
    heard = vt.evaluate(corpus, {"words": words, "whisper": sound}, ["ridge"])
    assert "an encoder that hears words (whisper)" in claim(heard, "beyond_words")["sentence"]


def test_the_gain_is_the_partial_correlation_on_one_test_set():
    corpus, sets = follows_words(Cell(200), np.random.default_rng(0))
    result = vt.evaluate(corpus, sets, ["ridge"], protocol="holdout", cores=1)
    scores = result.predictions.groupby(["features", "speaker"])[["score", "target"]].mean()
    columns = [scores["target"]["words"], scores["score"]["sound"], scores["score"]["words"]]
    precision = np.linalg.inv(np.corrcoef(columns))
    partial = -precision[0, 1] / np.sqrt(precision[0, 0] * precision[1, 1])
    assert claim(result, "beyond_words")["estimate"] == pytest.approx(partial)


@pytest.mark.parametrize("labels", ["none", "classes"])
def test_a_sound_that_only_follows_the_words_adds_nothing(labels):
    assert sum(trial(Cell(90, labels=labels), seed) for seed in range(12)) <= 1
    assert trial(Cell(200, labels=labels, signal=True), 0)


def test_a_model_of_the_words_scores_texts_however_they_are_given(encoders, tmp_path):
    corpus = text_study(encoders)
    result = vt.evaluate(corpus, ["words", "lexical"], ["ridge"], cores=1)
    result.save_model(tmp_path / "model")
    assert not any(b"zebrafinch" in file.read_bytes() for file in (tmp_path / "model").iterdir())
    model, rng = vt.load_model(tmp_path / "model"), np.random.default_rng(5)
    texts = {"high.txt": talk_of(1.5, rng), "low.txt": talk_of(-1.5, rng), "none.txt": "[silence]"}
    wanted = model.predict(transcripts=texts)
    assert wanted["score"][0] > 0.5 > -0.5 > wanted["score"][1]
    assert wanted["note"][2] == "has no words in its transcript"
    (tmp_path / "new").mkdir()
    for name, text in texts.items():
        (tmp_path / "new" / name).write_text(f"Interviewer: party party\nP: {text}")
    np.testing.assert_array_equal(
        model.predict(tmp_path / "new", participant="P")["score"], wanted["score"]
    )
    pd.DataFrame({"clip": list(texts), "text": texts.values()}).to_csv(tmp_path / "texts.csv")
    voxtraits("predict", "model", "--transcripts", "texts.csv", "--csv", "out.csv", cwd=tmp_path)
    np.testing.assert_allclose(pd.read_csv(tmp_path / "out.csv")["score"], wanted["score"])
    with pytest.raises(vt.InputError, match="give texts by their names"):
        model.predict(transcripts=texts["high.txt"] * 9)
    assert "fewer words" in model.predict(transcripts={"a": "tea"})["note"][0]
    namesake = model.predict(transcripts={tmp_path / "new/low.txt": texts["high.txt"]})
    assert namesake["score"][0] == model.predict(transcripts={"a": texts["high.txt"]})["score"][0]


def test_a_model_of_both_needs_transcripts_and_counts_a_shared_one_once(encoders, tmp_path):
    data, rng = write_small_study(tmp_path) / "data", np.random.default_rng(0)
    table = pd.read_csv(data / "recordings.csv").merge(pd.read_csv(data / "scores.csv"))
    table["text"] = [talk_of(score - 3, rng) for score in table["extraversion"]]
    corpus = vt.Corpus.from_frame(table, path=data, traits=["extraversion"], encoders=encoders)
    for name in ("words", "prosody+words"):
        vt.evaluate(corpus, name, ["ridge"], folds=3).save_model(tmp_path / name)
    files = [data / file for file in table["file"][:3]]
    both = vt.load_model(tmp_path / "prosody+words")
    with pytest.raises(vt.InputError, match="reads what is said"):
        both.predict(files)
    scored = both.predict(files, transcripts={files[0]: talk_of(2, rng), files[1]: "[cough]"})
    assert scored["score"].notna().tolist() == [True, False, False]
    assert scored["note"][2] == "has no transcript"
    (tmp_path / "audio.txt").write_text(talk_of(1, rng))
    keys = {"transcripts": tmp_path / "{speaker}.txt", "by": "speaker"}
    one, three = (vt.load_model(tmp_path / "words").predict(f, **keys) for f in (files[0], files))
    pd.testing.assert_frame_equal(one, three)


def test_a_model_that_read_the_turns_before_recognition_does_so_again(encoders, tmp_path):
    data, rng = write_small_study(tmp_path) / "data", np.random.default_rng(0)
    table = pd.read_csv(data / "recordings.csv").merge(pd.read_csv(data / "scores.csv"))
    for file, score in zip(table["file"], table["extraversion"], strict=True):
        cue = f"WEBVTT\n\n00:00.000 --> 00:02.200\n<v P>{talk_of(score - 3, rng)}"
        (tmp_path / f"{(data / file).stem}.vtt").write_text(cue)
    who = {"turns": tmp_path / "{stem}.vtt", "participant": "P"}
    keys = who | {"transcripts": ["turns", "auto"], "preprocess": {"speech": False}}
    corpus = vt.Corpus.from_frame(
        table, path=data, traits=["extraversion"], encoders=encoders, **keys
    )
    vt.evaluate(corpus, "words", ["ridge"], folds=3).save_model(tmp_path / "model")
    assert not (corpus.store.folder / "transcripts").exists()
    model, file = vt.load_model(tmp_path / "model"), data / table["file"][1]
    wanted = model.predict(file, transcripts="turns", **who)
    assert wanted["score"].notna().all()
    pd.testing.assert_frame_equal(model.predict(file, **who), wanted)
