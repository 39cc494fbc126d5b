"""Timing against planted syllables, pauses and gaps."""

import numpy as np
import pandas as pd
import pytest
import voxtraits as vt
from conversation import Interview, write_audio
from support import RATE
from voxtraits.corpus.demo import utterance

PAUSES, GAPS = [0.3, 0.8, 0.55], [0.7, -0.3, 1.4]


def planted(rng):
    """Three questions, and answers with one pause each. The interviewer also says "mm" once."""
    tracks, turns, now, syllables = np.zeros((2, 40 * RATE)), ([], []), 1.0, 0

    def say(who, start, seconds=9):
        sound = utterance(np.array([-1, 0, 0, who, 0]), bool(who), False, rng)[
            : int(seconds * RATE)
        ]
        sound = np.trim_zeros(sound)
        tracks[who, int(start * RATE) :][: len(sound)] = sound
        turns[who].append((start, start + len(sound) / RATE))
        return turns[who][-1][1], 1 + (np.diff(np.flatnonzero(sound)) > 100).sum()

    for pause, gap in zip(PAUSES, GAPS, strict=True):
        now = say(1, now)[0] + gap
        for after in (pause, 0.6):
            end, count = say(0, now)
            now, syllables = end + after, syllables + count
    say(1, turns[0][0][0] + 1, 0.4)
    turns[1].sort()
    return Interview(tracks, turns), syllables


def timing(folder, **keys):
    table = pd.DataFrame({"file": ["a.wav"], "speaker": ["P"]})
    corpus = vt.Corpus.from_frame(table, traits=[], anomaly={}, path=folder, **keys)
    return vt.extract(corpus, "timing")


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("way", ["channel", "turns"])
def test_planted_pauses_and_gaps_are_found_within_50_ms(tmp_path, way, seed):
    rng = np.random.default_rng(seed)
    truth, syllables = planted(rng)
    write_audio(tmp_path / "a.wav", truth.stereo(rng) if way == "channel" else truth.mono(rng))
    truth.write_turns(tmp_path / "a.rttm")
    keys = {"channel": 2} if way == "channel" else {"turns": tmp_path / "a.rttm"}
    found = timing(tmp_path, **keys).iloc[0]
    own, others = (sum(b - a for a, b in side) for side in truth.turns)
    seconds = {
        "pause_seconds": np.mean(PAUSES),
        "pause_seconds_sd": np.std(PAUSES, ddof=1),
        "response_gap_seconds": np.mean(GAPS),
        "response_gap_seconds_sd": np.std(GAPS, ddof=1),
        "turn_seconds": (own + sum(PAUSES)) / 3,
    }
    assert found[list(seconds)].to_dict() == pytest.approx(seconds, abs=0.05)
    assert found["early_start_share"] == pytest.approx(1 / 3)
    assert found["talk_share"] == pytest.approx(own / (own + others), abs=0.02)
    assert found["overlap_share"] == pytest.approx(0.7 / own, abs=0.02)
    assert found["articulation_rate"] == pytest.approx(syllables / own, rel=0.08)
    assert found["speech_rate"] == pytest.approx(syllables / (own + sum(PAUSES)), rel=0.08)


def test_it_is_measured_before_any_cutting_and_has_no_turns_for_one_voice(tmp_path):
    rng = np.random.default_rng(0)
    sounds = [np.trim_zeros(utterance(np.zeros(5), False, False, rng)) for _ in range(3)]
    silences = [np.zeros(int(seconds * RATE)) for seconds in (0.4, 5, 3)]
    samples = np.concatenate([own for pair in zip(sounds, silences, strict=True) for own in pair])
    write_audio(tmp_path / "a.wav", rng.normal(samples, 3e-4))
    steps = {"concatenate": [2, 4], "min_remainder_seconds": 0, "voices": False}
    table = timing(tmp_path, preprocess=steps)
    assert len(table) > 1
    np.testing.assert_allclose(table["pause_seconds"], 2.7, atol=0.05)
    assert table["response_gap_seconds"].isna().all()
