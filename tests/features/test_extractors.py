import numpy as np
import opensmile
import pandas as pd
import pytest
import soundfile
import soxr
from scipy.signal import lfilter
from support import RATE, speech
from voxtraits.audio.copies import Copies
from voxtraits.audio.decode import Decoder
from voxtraits.config.audio import AugmentSizes
from voxtraits.corpus.recordings import Recording
from voxtraits.errors import InputError
from voxtraits.features.extract import extract_vectors
from voxtraits.features.imported import import_features
from voxtraits.features.prosody import Prosody
from voxtraits.features.recipe import Recipe
from voxtraits.features.smile import Compare, Egemaps, Is12
from voxtraits.plugins import FEATURE_SET, find


def recipe_for(name, **options):
    return Recipe(find(name, FEATURE_SET), options)


def moved(a, b):
    return (np.abs(a - b) > 0.1 * np.abs(b)).sum()


@pytest.mark.parametrize(
    ("kind", "width"), [(Egemaps, 88), (Compare, 6373), (Is12, 6125), (Prosody, 24)]
)
def test_widths_and_that_unvoiced_audio_is_missing_and_not_zero(kind, width):
    extractor = kind()
    assert np.isfinite(extractor(speech(), RATE)).sum() == len(extractor.names) == width
    hiss = np.diff(np.random.default_rng(0).normal(0, 0.01, RATE // 2)).astype(np.float32)
    values = pd.Series(extractor(hiss, RATE), extractor.names)
    assert values.filter(regex="^F0|pitch").isna().all()


@pytest.mark.parametrize("peak", [1.0, 1.5])
def test_full_scale_does_not_wrap_around(peak):
    unit = speech() / np.abs(speech()).max()
    unit *= np.sign(unit[np.abs(unit).argmax()])
    safe = opensmile.Smile(opensmile.FeatureSet.eGeMAPSv02)(unit * (32767 / 32768), RATE).ravel()
    assert moved(Egemaps()(unit * peak, RATE), safe) == 0


def test_the_same_speech_at_16_and_48_khz(tmp_path):
    samples = soxr.resample(soxr.resample(speech(), RATE, 12000), 12000, RATE)
    samples += np.random.default_rng(0).normal(0, 0.002, len(samples)).astype(np.float32)
    soundfile.write(tmp_path / "a.wav", soxr.resample(samples, RATE, 48000), 48000, "FLOAT")
    decoder = Decoder(str(tmp_path / "a.wav"), rate=RATE, max_seconds=60)
    ((_, decoded),) = decoder
    assert moved(Egemaps()(decoded, RATE), Egemaps()(samples, RATE)) <= 8
    assert decoder.properties.sample_rate == 48000


def test_prosody_of_a_known_signal():
    buzz = 0.3 * (np.arange(RATE // 2) * 200 / RATE % 1 - 0.5)
    extractor = Prosody()
    values = extractor(np.tile(np.r_[buzz, np.zeros(RATE // 4)], 3), RATE)
    found = dict(zip(extractor.names, values, strict=True))
    assert found["pitch_hz_mean"] == pytest.approx(200, abs=2)
    assert found["voiced_seconds_mean"] == pytest.approx(0.5, abs=0.04)


def test_trillsson_on_a_tiny_model_with_its_signature(tmp_path):
    tf = pytest.importorskip(
        "tensorflow", reason="TensorFlow, the trillsson extra, is not installed"
    )

    class Tiny(tf.Module):
        @tf.function(input_signature=[tf.TensorSpec([None, None], tf.float32)])
        def __call__(self, audio):
            return {"embedding": tf.math.reduce_std(audio, 1)[:, None] * tf.range(1024.0)}

    tf.saved_model.save(Tiny(), str(tmp_path))
    embedding = recipe_for("trillsson", model=str(tmp_path)).extractor(speech(), RATE)
    np.testing.assert_allclose(embedding, speech().std() * np.arange(1024), rtol=1e-4)


def test_cached_features_need_no_extractor(store):
    clips = [store.save(speech(seed)) for seed in range(2)]
    first = extract_vectors(recipe_for("egemaps"), store, clips, threads=2).x
    recipe = recipe_for("egemaps")
    np.testing.assert_array_equal(extract_vectors(recipe, store, clips[::-1]).x, first[::-1])
    assert "extractor" not in vars(recipe)
    np.testing.assert_array_equal(first[0], Egemaps()(speech(), RATE))


@pytest.mark.parametrize("kept", [0, 0.5])
def test_damaged_cached_features_are_made_again(store, kept):
    clips = [store.save(speech())]
    first = extract_vectors(recipe_for("prosody"), store, clips)
    for file in store.folder.glob("features/*/*"):
        file.write_bytes(file.read_bytes()[: int(kept * file.stat().st_size)])
    np.testing.assert_equal(vars(extract_vectors(recipe_for("prosody"), store, clips)), vars(first))


def test_copies_are_seeded_by_clip_and_number(tmp_path, store):
    def copies(folder, seeds, count):
        own = type(store)(tmp_path / folder, RATE)
        plan = Copies("time_mask", AugmentSizes(copies=count), 0)
        return extract_vectors(
            recipe_for("prosody"), own, [own.save(speech(s)) for s in seeds], copies=plan
        ).x

    many = copies("a", [0, 1], 3)
    np.testing.assert_array_equal(copies("b", [1], 2), many[3:5])
    assert not np.array_equal(many[0], many[1])
    assert len(list((tmp_path / "a").rglob("*.wav"))) == 2


def test_imported_tables(tmp_path):
    recordings = [Recording(name, "s") for name in ("007", "7", "x")]
    table = pd.DataFrame({"Clip": ["7", "007"], "a": [1.0, 2.0], "b": [np.nan, 4.0]})
    table.to_parquet(tmp_path / "f.parquet")
    table.to_csv(tmp_path / "f.csv", sep=";", decimal=",")
    for name in ("f.parquet", "f.csv"):
        assert import_features([tmp_path / name], recordings, [])["a"].to_dict() == {
            "7": 1,
            "007": 2,
        }
        with pytest.raises(InputError, match="'b' is a trait"):
            import_features([tmp_path / name], recordings, ["B"])


def vowel(hz, formants):
    samples = (np.diff(np.arange(RATE + 1) * hz // RATE) > 0).astype(float)
    samples = lfilter([1], [1, -0.95], samples)
    for formant in formants:
        pole = np.exp((-100 * np.pi + 2j * np.pi * formant) / RATE)
        samples = lfilter([1], np.poly([pole, pole.conjugate()]).real, samples)
    return 0.3 * (samples - samples.mean()) / np.abs(samples).max()


@pytest.mark.parametrize(
    ("hz", "formants"), [(64, (500, 1400, 2400, 3400, 4400)), (320, (960, 2240, 3900, 5400, 7000))]
)
def test_prosody_follows_a_deep_voice_and_a_childs(hz, formants):
    found = dict(zip(Prosody().names, Prosody()(vowel(hz, formants), RATE), strict=True))
    assert found["pitch_hz_mean"] == pytest.approx(hz, rel=0.02)
    assert [found["f1_hz_mean"], found["f2_hz_mean"]] == pytest.approx(formants[:2], rel=0.04)
