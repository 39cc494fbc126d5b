"""A synthetic corpus of vowel-like voices with planted traits. It says nothing about people.

Extraversion is in the loudness dynamics, agreeableness in the pitch range, conscientiousness
in the rate and neuroticism in the pitch level. Openness is noise. One speaker in three has an
atypical, breathy voice, and one recording is ruined by noise.
"""

from pathlib import Path

import numpy as np
import pandas as pd
import soundfile
from scipy.signal import lfilter

from voxtraits.names import BIG_FIVE

RATE = 16000
UTTERANCES = 6
VOWEL_FORMANTS_HZ = np.array(
    [[730, 1090, 2440], [530, 1840, 2480], [300, 2200, 3000], [570, 840, 2410], [320, 870, 2240]]
)


def write_demo(folder: Path, speakers: int, seed: int = 0) -> None:
    """Write audio/, recordings.csv and scores.csv."""
    rng = np.random.default_rng(seed)
    (folder / "audio").mkdir(parents=True)
    sides = np.array([rng.permutation(speakers) % 2 * 2 - 1 for _ in BIG_FIVE]).T
    traits = sides * rng.uniform(0.5, 1, sides.shape)
    names, recordings = [f"synthetic{number:03}" for number in range(speakers)], []
    for number, name in enumerate(names):
        female, atypical = number % 2 == 0, number % 6 < 2
        for take in range(UTTERANCES):
            samples = utterance(traits[number], female, atypical, rng)
            if take == 0:
                samples = np.concatenate([np.zeros(int(1.5 * RATE)), samples])
            noise = 0.5 if (number, take) == (2, UTTERANCES - 1) else 0.002
            file = f"audio/{name}_{take}.flac"
            soundfile.write(folder / file, rng.normal(samples, noise).clip(-1, 1), RATE)
            recordings.append((file, name, "mf"[female], "atypical" if atypical else "typical"))
    listing = pd.DataFrame(recordings, columns=["file", "speaker", "gender", "group"])
    listing.to_csv(folder / "recordings.csv", index=False)
    scores = pd.DataFrame(3 + 2 * traits, pd.Index(names, name="speaker"), BIG_FIVE)
    scores.round(2).to_csv(folder / "scores.csv")


def utterance(
    traits: np.ndarray, female: bool, atypical: bool, rng: np.random.Generator
) -> np.ndarray:
    """About 2.5 s of syllables: pulses and breath through three formant filters."""
    dynamics, melody, pace, tension, _ = traits
    syllable_seconds = 0.24 * 1.5**-pace
    syllables = []
    for number in range(round(rng.uniform(2.2, 2.8) / syllable_seconds)):
        size = int(0.75 * syllable_seconds * rng.uniform(0.85, 1.15) * RATE)
        semitones = 5 * tension + 2 * 3**melody * rng.choice([-1, 1]) * np.linspace(-1, 1, size)
        pitch_hz = (165 if female else 145) * 2 ** ((semitones + rng.normal(0, 0.3)) / 12)
        source = 2 * (np.cumsum(pitch_hz / RATE) % 1) - 1
        sound = np.diff(source, prepend=source[0]) + rng.normal(0, 0.2 if atypical else 0.005, size)
        for hz in rng.choice(VOWEL_FORMANTS_HZ) * (1.1 if female else 1):
            radius = np.exp(-np.pi * (80 + hz / 20) / RATE)
            sound = lfilter([1], [1, -2 * radius * np.cos(2 * np.pi * hz / RATE), radius**2], sound)
        level = 10 ** (-(number % 2) * 7 * (1 + dynamics) / 20)
        envelope = np.sin(np.linspace(0, np.pi, size)) ** 0.4
        syllables += [0.08 * level * envelope * sound / sound.std(), np.zeros(size // 3)]
    return np.concatenate(syllables)
