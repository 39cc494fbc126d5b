import shutil
from itertools import pairwise, product
from pathlib import Path

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st
from support import RATE, speech
from voxtraits.audio import chain, intake
from voxtraits.audio.clean import denoise, trim
from voxtraits.audio.concatenate import plan_clips
from voxtraits.config.audio import Preprocess
from voxtraits.corpus.inventory import check_losses, take_inventory
from voxtraits.corpus.recordings import Recording
from voxtraits.errors import InputError

ALL = {"max_rms": 0.35, "denoise": True, "normalize": True, "trim": True}
PLAIN = {"speech": False, "equal_level": False}


def corpus(folder, sounds, speakers=None):
    recordings = []
    for (name, samples), speaker in zip(sounds.items(), speakers or "s" * 99, strict=False):
        if samples is not None:
            soundfile.write(folder / f"{name}.wav", samples, RATE, "FLOAT")
        recordings.append(Recording(name, speaker, f"{name}.wav", str(folder / f"{name}.wav")))
    return recordings


@given(st.lists(st.integers(1, 15), min_size=1, max_size=9))
def test_concatenation_matches_brute_force(lengths):
    def cost(totals):
        short = [total for total in totals if total < 10]
        return sum(short), sum(10 - total for total in short)

    options = []
    for cuts in product([False, True], repeat=len(lengths) - 1):
        edges = [0, *(i + 1 for i, cut in enumerate(cuts) if cut), len(lengths)]
        options.append([sum(lengths[a:b]) for a, b in pairwise(edges)])
    groups = plan_clips(lengths, 10, 15)
    totals = [sum(lengths[i] for i in group) for group in groups]
    assert [i for group in groups for i in group] == list(range(len(lengths)))
    assert max(totals) <= 15
    assert cost(totals) == min(cost(option) for option in options if max(option) <= 15)


def test_every_recording_is_in_a_clip_or_excluded_with_its_reason(tmp_path, store):
    noise = np.random.default_rng(0).normal(0, 0.5, len(speech()))
    sounds = {
        "good": speech(),
        "silent": np.zeros(RATE),
        "short": speech()[:800],
        "nan": speech() * np.nan,
        "ruined": speech() + noise,
        "absent": None,
    }
    recordings = corpus(tmp_path, sounds)
    batch = chain.Chain(store, Preprocess(**ALL, **PLAIN)).run(recordings)
    assert [clip.id for clip in batch.clips] == ["good"]
    assert np.abs(store.load(batch.clips[0].audio)).max() == pytest.approx(32767 / 32768)
    words = {
        "silent": "silent",
        "short": "short",
        "nan": "not numbers",
        "ruined": "noisy",
        "absent": "exist",
    }
    assert {name: words[name] in reason for name, reason in batch.excluded} == dict.fromkeys(
        words, True
    )
    with pytest.raises(InputError, match="5 of 6 recordings"):
        check_losses(take_inventory({r.id: r for r in recordings}, [batch], {}), 0.2)


def test_the_same_audio_under_two_speakers_is_left_out(tmp_path, store):
    recordings = corpus(tmp_path, {"a": speech(), "b": speech(), "c": speech(1)}, "xyz")
    batch = chain.Chain(store, Preprocess()).run(recordings)
    inventory = take_inventory({r.id: r for r in recordings}, [batch], {})
    assert inventory.parts["clip"].tolist() == ["c"]
    assert inventory.excluded["reason"][0] == "is the same audio as b.wav, filed under speaker y"


def test_denoising_raises_the_snr_of_real_speech(data):
    def snr_db(estimate, clean):
        target = clean * (estimate @ clean) / (clean @ clean)
        return 10 * np.log10((target @ target) / np.square(estimate - target).sum())

    gains = []
    for file in sorted((data / "learners/audio").iterdir())[::150]:
        clean, rate = soundfile.read(file, dtype="float32")
        noisy = np.random.default_rng(0).normal(clean, clean.std())
        gains.append(snr_db(denoise(noisy, rate, Preprocess())[0], clean) - snr_db(noisy, clean))
    assert np.mean(gains) > 3


def test_trimming_cuts_only_long_quiet_ends():
    tone, quiet = np.sin(np.arange(RATE)), np.full(RATE, 0.01)
    kept, cut = trim(
        np.concatenate([quiet, quiet, tone, quiet, quiet, tone, quiet]), RATE, Preprocess()
    )
    assert (cut, len(kept)) == (2 * RATE, 5 * RATE)


def test_clips_stay_in_their_conversation_and_record_their_sources(tmp_path, store):
    rng = np.random.default_rng(0)
    sounds = {
        name: rng.normal(0, 0.1, s * RATE)
        for name, s in zip("abcde", [6, 5, 2, 24, 9], strict=True)
    }
    sounds["d"][int(11.8 * RATE) : int(12.2 * RATE)] = 0
    batch = chain.Chain(store, Preprocess(concatenate=(10, 15), **PLAIN)).run(
        corpus(tmp_path, sounds, "xxyzw")
    )
    parts = [[(p.recording, round(p.start), round(p.end)) for p in c.parts] for c in batch.clips]
    assert parts == [[("a", 0, 6), ("b", 0, 5)], [("d", 0, 12)], [("d", 12, 24)], [("e", 0, 9)]]
    np.testing.assert_allclose(
        store.load(batch.clips[0].audio), np.r_[sounds["a"], sounds["b"]], atol=1e-6
    )
    assert [name for name, reason in batch.excluded if "left over" in reason] == ["c"]


def test_only_a_changed_recording_is_worked_on_again(tmp_path, store, monkeypatch):
    recordings = corpus(tmp_path, {str(i): speech(i) for i in range(4)})
    chain.Chain(store, Preprocess(normalize=True)).run(recordings)
    corpus(tmp_path, {"2": speech(9)})
    saved, save = [], store.save
    monkeypatch.setattr(store, "save", lambda samples: saved.append(len(samples)) or save(samples))
    chain.Chain(store, Preprocess(normalize=True)).run(recordings)
    assert saved == [len(speech(9))] * 3


def halve(file):
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])


@pytest.mark.parametrize("damage", [halve, lambda file: file.write_bytes(b""), Path.unlink])
@pytest.mark.parametrize("kind", ["audio", "decode", "listen", "normalize", "join"])
def test_a_damaged_cache_is_noticed_and_made_again(tmp_path, store, kind, damage):
    recordings = corpus(tmp_path, {str(i): speech(i) for i in range(4)})
    steps = chain.Chain(store, Preprocess(normalize=True, concatenate=(4, 7)))
    batch = steps.run(recordings)
    sounds = [store.load(clip.audio) for clip in batch.clips]
    files = list(store.folder.glob(f"{kind}/*/*"))
    for file in files:
        damage(file)
    assert files
    assert steps.mend(batch, lambda: recordings) == batch
    np.testing.assert_equal([store.load(clip.audio) for clip in batch.clips], sounds)
    assert steps.run(recordings) == batch


def test_a_moved_recording_is_not_decoded_again(tmp_path, store, monkeypatch):
    (tmp_path / "moved").mkdir()
    first = chain.Chain(store, Preprocess()).run(corpus(tmp_path, {"a": speech()}))
    shutil.copy(tmp_path / "a.wav", tmp_path / "moved")
    monkeypatch.setattr(intake, "Decoder", None)
    assert chain.Chain(store, Preprocess()).run(corpus(tmp_path / "moved", {"a": None})) == first
