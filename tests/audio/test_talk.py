"""Speech, voices and channels: what the chain keeps of a conversation."""

import numpy as np
import pandas as pd
import pytest
import soundfile
import soxr
import voxtraits as vt
from conversation import WRITERS, make_interview, write_audio
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import butter, sosfilt
from support import RATE, speech, synthetic_interview
from voxtraits.audio import detector, spans
from voxtraits.audio.chain import Chain
from voxtraits.config.audio import Preprocess
from voxtraits.corpus.recordings import Recording

TIME = np.arange(4 * RATE) / RATE
NOISE = np.random.default_rng(0).normal(size=len(TIME))
NOT_SPEECH = {
    "white noise": NOISE,
    "pulsed noise": NOISE * (1 + np.sin(8 * np.pi * TIME)),
    "rumble": np.cumsum(NOISE),
    "hum": sum(np.sin(100 * np.pi * k * TIME) / k for k in range(1, 12)),
    "buzzer": (150 * TIME % 1 - 0.5) * (TIME % 0.4 < 0.25),
    "tone": np.sin(440 * np.pi * TIME),
    "vibrato": np.sin(400 * np.pi * TIME + 8 * np.sin(10 * np.pi * TIME)),
    "sweep": np.sin(200 * np.pi * (TIME + TIME**2)),
    "offset": 1 + NOISE / 1000,
    "silence": 0 * TIME,
}
SPANS = st.lists(st.tuples(st.integers(0, 20), st.integers(0, 20)), max_size=6)


def hear(folder, store, samples, channel=None, **settings):
    write_audio(folder / "a.wav", samples)
    recording = Recording("a", "s", "a.wav", str(folder / "a.wav"), channel=channel)
    return Chain(store, Preprocess(**settings)).run([recording])


def purity_and_recall(truth, kept, side=0):
    taken = truth.frames(kept)
    own, other = (truth.frames(truth.turns[n]) for n in (side, 1 - side))
    right = (taken & own & ~other).sum()
    return right / (taken & (own | other)).sum(), right / (own & ~other).sum()


def times(batch):
    return [(part.start, part.end) for clip in batch.clips for part in clip.parts]


@given(SPANS, SPANS)
def test_spans_are_sets_of_time(a, b):
    def cells(some):
        return {cell for start, end in some for cell in range(start, end)}

    a, b = ([(start, start + length) for start, length in own] for own in (a, b))
    assert cells(spans.common(a, b)) == cells(a) & cells(b)
    assert cells(spans.without(a, b)) == cells(a) - cells(b)
    assert spans.total(spans.merged(a + b)) == len(cells(a) | cells(b))
    assert spans.touching(a, b) == [s for s in spans.merged(a) if cells([s]) & cells(b)]


@pytest.mark.parametrize("seconds", [0.5, 1, 3, 4])
@pytest.mark.parametrize("name", NOT_SPEECH)
def test_other_sounds_are_no_speech(tmp_path, store, name, seconds):
    batch = hear(tmp_path, store, 0.1 * NOT_SPEECH[name][: int(seconds * RATE)])
    assert not batch.clips
    assert batch.excluded[0][1].startswith(("has no speech", "is silent"))


def test_only_long_pauses_are_cut(tmp_path, store):
    pause = 1e-4 * NOISE
    parts = [speech(0), pause[:RATE], speech(1), pause, pause, speech(2)]
    starts = np.cumsum([len(part) / RATE for part in parts])
    batch = hear(tmp_path, store, np.concatenate(parts), voices=False)
    np.testing.assert_allclose(times(batch), [(0, starts[2]), starts[4:]], atol=0.45)
    assert [clip.id for clip in batch.clips] == ["a"]
    assert len(store.load(batch.clips[0].audio)) / RATE == pytest.approx(
        batch.clips[0].seconds, abs=1e-3
    )


def test_gain_changes_no_clip(tmp_path, store):
    samples = np.r_[np.zeros(2 * RATE), speech()]
    loud, quiet = (hear(tmp_path, store, gain * samples, trim=True) for gain in (1, 0.05))
    np.testing.assert_allclose(*(store.load(b.clips[0].audio) for b in (loud, quiet)), atol=1e-3)
    kept = hear(tmp_path, store, 0.05 * samples, equal_level=False).clips[0]
    assert np.abs(store.load(kept.audio)).max() == pytest.approx(0.05 * np.abs(samples).max(), 0.01)


def test_bandwidth_is_the_sounds_and_not_the_files(tmp_path, store):
    wide = speech() + 0.003 * NOISE[: len(speech())]
    sounds = {8000: wide, 4000: soxr.resample(soxr.resample(wide, RATE, 8000), 8000, RATE)}
    sounds[3400] = sosfilt(butter(40, 3200, fs=RATE, output="sos"), wide)
    for hz, samples in sounds.items():
        found = hear(tmp_path, store, samples).properties["a"]["bandwidth_hz"]
        assert found == pytest.approx(hz, rel=0.05)
    filtered = store.load(hear(tmp_path, store, wide, max_hz=4000).clips[0].audio)
    power = np.abs(np.fft.rfft(filtered * np.hanning(len(filtered)))) ** 2
    assert power[len(power) // 2 :].sum() < 1e-8 * power.sum()


@pytest.mark.parametrize("channel", [1, 2])
@pytest.mark.parametrize("bleed_db", [-8, -20, -200])
def test_a_channel_gives_its_owners_speech_without_the_bleed(tmp_path, store, channel, bleed_db):
    truth = synthetic_interview()
    batch = hear(tmp_path, store, truth.stereo(np.random.default_rng(0), bleed_db), channel)
    purity, recall = purity_and_recall(truth, times(batch), side=2 - channel)
    assert purity > 0.98
    assert recall > 0.9


def test_a_conversation_is_refused_until_its_participant_is_named(tmp_path, store):
    truth, rng = synthetic_interview(), np.random.default_rng(0)
    ((_, reason),) = hear(tmp_path, store, truth.stereo(rng)).excluded
    assert "Name the participant's with 'channel'" in reason
    mono = truth.mono(rng)
    # A channel that has both voices names nobody.
    for samples, channel in [(mono, None), (np.c_[mono, mono], 1)]:
        ((_, reason),) = hear(tmp_path, store, samples, channel).excluded
        assert "Name the participant with 'turns'" in reason
    assert hear(tmp_path, store, mono, voices=False).clips
    assert hear(tmp_path, store, mono, 2).excluded == [("a", "has no channel 2")]


def corpus_of(folder, **keys):
    table = pd.DataFrame({"file": "a.wav", "speaker": ["P", "I"], "t": [1, 2]})
    table = table.assign(**keys.pop("columns", {}))
    return vt.Corpus.from_frame(table, traits=["t"], path=folder, **keys)


@pytest.mark.parametrize("way", [*WRITERS, "channel", "auto"])
def test_both_people_in_one_file_get_their_own_speech(tmp_path, way):
    truth, rng = synthetic_interview(), np.random.default_rng(0)
    write_audio(tmp_path / "a.wav", truth.stereo(rng) if way == "channel" else truth.mono(rng))
    if way == "channel":
        keys = {"columns": {"channel": ["right", "1"]}}
    elif way == "auto":
        keys = {"turns": "auto", "columns": {"participant": ["", "Voice2"]}}
    else:
        truth.write_turns(tmp_path / f"a{way}")
        keys = {"turns": tmp_path / f"{{stem}}{way}"}
    corpus = corpus_of(tmp_path, **keys)
    for side, speaker in enumerate("PI"):
        kept = corpus.sources.set_index("speaker").loc[[speaker], ["start", "end"]].to_numpy()
        purity, recall = purity_and_recall(truth, kept, side)
        assert purity > 0.97
        assert recall > (0.8 if way == "auto" else 0.9)
        seconds = corpus.speech.set_index("speaker").loc[speaker]
        assert seconds["kept_seconds"] == pytest.approx(spans.total(kept), abs=0.01)
        assert seconds["kept_seconds"] + seconds["dropped_seconds"] == pytest.approx(
            truth.tracks.shape[1] / RATE, abs=0.02
        )


def test_real_interviews_are_refused_and_real_monologues_kept(data, tmp_path, store):
    listing = pd.read_csv(data / "learners/recordings.csv", dtype=str).groupby("speaker")["file"]
    people = [
        [soxr.resample(*soundfile.read(data / "learners" / file), RATE) for file in files]
        for _, files in list(listing)[:20]
    ]
    rng, refused = np.random.default_rng(0), {0: 0, 0.2: 0}
    for own, other in zip(people[::2], people[1::2], strict=True):
        for share in refused:
            made = make_interview(own, other, rng, share=share, seconds=40)
            refused[share] += len(hear(tmp_path, store, made.mono(rng)).excluded)
    assert refused[0] <= 1
    assert refused[0.2] >= 8


def test_a_copy_of_the_detector_must_be_the_detector(tmp_path, monkeypatch):
    (tmp_path / "copy.onnx").write_bytes(detector.fetch_model().read_bytes())
    monkeypatch.setenv(detector.VARIABLE, str(tmp_path / "copy.onnx"))
    assert detector.fetch_model() == tmp_path / "copy.onnx"
    (tmp_path / "copy.onnx").write_bytes(b"another")
    with pytest.raises(vt.InputError, match="must name a copy"):
        detector.fetch_model()


@pytest.mark.parametrize("seconds", [0.15, 0.4])
def test_an_echo_on_the_other_channel_is_nobody(tmp_path, store, seconds):
    truth = synthetic_interview()
    own, other = truth.tracks + np.random.default_rng(0).normal(0, 3e-4, truth.tracks.shape)
    samples = np.c_[other + 0.1 * np.roll(own, int(seconds * RATE)), own]
    assert min(purity_and_recall(truth, times(hear(tmp_path, store, samples, 2)))) > 0.9


def test_a_channel_counts_before_the_voice_that_talks_most(tmp_path):
    truth = synthetic_interview()
    write_audio(tmp_path / "a.wav", truth.stereo(np.random.default_rng(0)))
    parts = corpus_of(tmp_path, turns="auto", columns={"channel": [2, 1]}).sources
    kept = parts.loc[parts["speaker"] == "I", ["start", "end"]].to_numpy()
    assert min(purity_and_recall(truth, kept, side=1)) > 0.9


@pytest.mark.parametrize(
    ("others", "reason"), [("", "within the participant's turns"), ("5 25", "during most")]
)
def test_turns_that_do_not_tell_two_people_apart_are_refused(tmp_path, store, others, reason):
    write_audio(tmp_path / "a.wav", synthetic_interview().mono(np.random.default_rng(0)))
    lines = {"P": "0 40", "I": others}
    path = tmp_path / "a.rttm"
    path.write_text("".join(f"SPEAKER a 1 {t} - - {who}\n" for who, t in lines.items() if t))
    paths = {"path": str(tmp_path / "a.wav"), "turns_path": str(path)}
    batch = Chain(store, Preprocess()).run([Recording("a", "s", participant="P", **paths)])
    assert reason in batch.excluded[0][1]


def test_a_channel_with_nothing_but_bleed_gets_no_clip(tmp_path, store):
    sound = np.concatenate([speech(seed) for seed in range(3)])
    ((_, reason),) = hear(tmp_path, store, np.c_[sound, 0.2 * sound], 2).excluded
    assert reason == "has no speech of the participant alone"


@pytest.mark.parametrize(("second", "copies"), [((1, 6), 2), ((6, 11), 0)])
def test_one_interview_under_two_speakers_is_a_copy_unless_they_take_turns(
    tmp_path, second, copies
):
    samples = synthetic_interview(utterances=4).mono(np.random.default_rng(0))
    for name, (start, end) in {"a": (0, 5), "b": second}.items():
        write_audio(tmp_path / f"{name}.wav", samples)
        turn = f"SPEAKER {name} 1 {start} {end - start} <NA> <NA> {name} <NA> <NA>"
        (tmp_path / f"{name}.rttm").write_text(turn)
    write_audio(tmp_path / "c.wav", synthetic_interview(1).mono(np.random.default_rng(1)))
    (tmp_path / "c.rttm").write_text("SPEAKER c 1 0 5 <NA> <NA> c <NA> <NA>")
    table = pd.DataFrame({"file": ["a.wav", "b.wav", "c.wav"], "speaker": list("abc"), "t": 1})
    keys = {"turns": tmp_path / "{stem}.rttm", "preprocess": {"speech": False}, "max_excluded": 1}
    corpus = vt.Corpus.from_frame(table, path=tmp_path, traits=["t"], **keys)
    assert corpus.excluded["reason"].str.startswith("is the same audio").sum() == copies
