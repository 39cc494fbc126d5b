"""Synthetic interviews and a survey to practise on: python -m voxtraits.corpus.demo_interviews DIR

The voices and their planted traits are the demo's. They say nothing about people.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile
import webvtt

from voxtraits.config.keys import KEYS
from voxtraits.corpus.demo import RATE, utterance
from voxtraits.names import BIG_FIVE

SPEAKERS, QUESTIONS = 24, 5
INTERVIEWER = np.array([0, -1.0, 0, 2, 0])


def write_interviews(folder: Path, seed: int = 0) -> None:
    """Write audio/, turns/ and survey.csv."""
    rng, key, rows = np.random.default_rng(seed), KEYS["bfi10"], []
    for name in ("audio", "turns"):
        (folder / name).mkdir(parents=True)
    for number in range(SPEAKERS):
        name, traits = f"P{number + 1:02}", rng.uniform(-1, 1, len(BIG_FIVE))
        samples, turns = _interview(traits, rng)
        soundfile.write(folder / f"audio/{name}.flac", samples.clip(-1, 1), RATE)
        turns.save(str(folder / f"turns/{name}.vtt"))
        answers = {
            abs(item): np.clip(round(rng.normal(3 + 2 * np.sign(item) * level, 0.4)), 1, 5)
            for items, level in zip(key.items, traits, strict=True)
            for item in items
        }
        rows.append({"Code": name} | {f"Q1_{item}": answers[item] for item in sorted(answers)})
    pd.DataFrame(rows).to_csv(folder / "survey.csv", index=False)


def _interview(traits: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, webvtt.WebVTT]:
    """Each question gets an answer of two utterances."""
    sounds, turns, now = [], webvtt.WebVTT(), 0.0
    for who in ["Interviewer", "Participant", "Participant"] * QUESTIONS:
        asks = who == "Interviewer"
        pause = np.zeros(int(rng.uniform(0.3, 1.2) * RATE))
        sound = utterance(INTERVIEWER if asks else traits, asks, False, rng)
        start, now = now + len(pause) / RATE, now + (len(pause) + len(sound)) / RATE
        turns.captions.append(webvtt.Caption(_clock(start), _clock(now), f"<v {who}>La la.</v>"))
        sounds += [pause, sound]
    return rng.normal(np.concatenate(sounds), 0.002), turns


def _clock(seconds: float) -> str:
    return f"00:{int(seconds // 60):02}:{seconds % 60:06.3f}"


if __name__ == "__main__":
    if len(sys.argv) != 2 or Path(sys.argv[1]).exists():
        sys.exit("Error: Name one folder that does not exist yet.")
    write_interviews(Path(sys.argv[1]))
