"""A score depends on the speech, and not on its files, gain, bandwidth or company."""

import shutil

import numpy as np
import pandas as pd
import pytest
import soundfile
import soxr
import transformers
import voxtraits as vt
from conversation import write_audio
from support import RATE, ROOT, speech, synthetic_interview, voxtraits, write_small_study

QUICK = {"folds": 2, "inner_folds": 2, "resamples": 100, "cores": 1}
VERSION_1 = ROOT / "tests/deploy/format_1"
LONG = np.concatenate([speech(seed) for seed in range(16)])
LONG = LONG + np.random.default_rng(0).normal(0, 0.002, len(LONG))


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """Trained on clips of 2 s, recorded at 8 kHz."""
    folder = write_small_study(tmp_path_factory.mktemp("study"))
    for file in folder.glob("data/audio/*"):
        soundfile.write(file, soxr.resample(soundfile.read(file)[0][-2 * RATE :], RATE, 8000), 8000)
    corpus = vt.read_corpus(
        folder / "study.yaml", datasets={"study": {"preprocess": {"normalize": False}}}
    )
    vt.evaluate(corpus, "egemaps", "ridge", **QUICK).save_model(folder / "model")
    return folder


def predict(model, folder, pieces, **options):
    for number, samples in enumerate(pieces):
        write_audio(folder / f"{number}.wav", samples)
    return vt.load_model(model).predict(folder, **{"by": "speaker", "voices": False} | options)


def test_files_gain_and_bandwidth_move_no_score(study, tmp_path):
    whole = LONG[: 12 * RATE]
    forms = {
        "pieces": np.split(whole, 6),
        "crumbs": np.split(whole, 8),
        "quiet": [whole / 5],
        "narrow": [soxr.resample(soxr.resample(whole, RATE, 8000), 8000, RATE)],
    }
    one = predict(study / "model", tmp_path / "one", [whole]).iloc[0]
    for form, pieces in forms.items():
        other = predict(study / "model", tmp_path / form, pieces).iloc[0]
        assert other[["score", "low"]].tolist() == pytest.approx(
            [one["score"], one["low"]], abs=0.03
        ), form


def test_a_format_1_model_gives_a_long_file_the_score_of_its_pieces(tmp_path):
    size = round(vt.load_model(VERSION_1).manifest.seconds[1] * RATE)
    pieces = np.split(LONG[: 3 * size], 3)
    whole = predict(VERSION_1, tmp_path / "whole", [np.concatenate(pieces)])
    apart = predict(VERSION_1, tmp_path / "apart", pieces)
    unchecked = predict(VERSION_1, tmp_path / "apart", pieces, speech=False)
    np.testing.assert_allclose(whole["probability"], apart["probability"], atol=2e-3)
    assert apart.equals(unchecked)


def test_narrower_audio_is_said_to_be(study, tmp_path):
    narrow = soxr.resample(soxr.resample(LONG[: 2 * RATE], RATE, 6000), 6000, RATE)
    notes = predict(study / "model", tmp_path, [LONG[: 2 * RATE], narrow], by="recording")["note"]
    assert notes.str.contains("narrower").tolist() == [False, True]


def test_noise_keeps_its_rows_and_gets_no_score_unless_asked(tmp_path):
    sounds = [np.random.default_rng(0).normal(0, 0.1, 3 * RATE), speech()]
    table = predict(VERSION_1, tmp_path, sounds, by="recording").set_index("file")
    noise = table.loc[str(tmp_path / "0.wav")]
    assert len(noise) == 2
    assert noise["percentile"].isna().all()
    assert noise["note"].str.startswith("has no speech").all()
    assert predict(VERSION_1, tmp_path, sounds)["note"].str.contains("0.wav has no speech").all()
    assert predict(VERSION_1, tmp_path, sounds, by="clip", speech=False)["percentile"].notna().all()


def test_the_command_takes_the_participants_channel_or_turns(study, tmp_path):
    truth, rng = synthetic_interview(), np.random.default_rng(0)
    write_audio(tmp_path / "a.wav", truth.stereo(rng))
    truth.write_turns(tmp_path / "a.vtt")
    command = "predict", study / "model", "a.wav"
    assert "No score: a.wav has a second voice" in voxtraits(*command, cwd=tmp_path, ok=False)
    named = "--channel", 2, "--turns", "{stem}.vtt", "--participant", "p"
    voxtraits(*command, *named, "--by", "clip", "--csv", "out.csv", cwd=tmp_path)
    clips = pd.read_csv(tmp_path / "out.csv")
    own, others = map(truth.frames, truth.turns)
    assert truth.frames(zip(clips["start"], clips["end"], strict=True))[own & ~others].mean() > 0.9
    assert not (truth.frames([(start, start + 0.02) for start in clips["start"]]) & others).any()


def test_a_local_encoder_is_found_in_a_moved_study_or_named(study, tmp_path):
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = transformers.Wav2Vec2Config(**sizes, intermediate_size=16, conv_dim=[8] * 7)
    transformers.Wav2Vec2Model(config).save_pretrained(tmp_path / "old/mine")
    transformers.Wav2Vec2FeatureExtractor().save_pretrained(tmp_path / "old/mine")
    corpus = vt.read_corpus(
        study / "study.yaml", encoders={"mine": {"model": str(tmp_path / "old/mine")}}
    )
    vt.evaluate(corpus, "mine", "ridge", **QUICK).save_model(tmp_path / "old/model")
    file = study / "data/audio/synthetic000_1.flac"
    before = vt.load_model(tmp_path / "old/model").predict(file)
    shutil.move(tmp_path / "old", tmp_path / "new")
    assert vt.load_model(tmp_path / "new/model").predict(file).equals(before)
    shutil.move(tmp_path / "new/mine", tmp_path / "elsewhere")
    with pytest.raises(vt.InputError, match="--encoder mine=FOLDER"):
        vt.load_model(tmp_path / "new/model")
    named = vt.load_model(tmp_path / "new/model", encoders={"mine": tmp_path / "elsewhere"})
    assert named.predict(file).equals(before)
