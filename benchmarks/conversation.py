"""Interviews made of two people's utterances, whose true turns are known. Tests use them too."""

from dataclasses import dataclass

import numpy as np
import soundfile
from praatio import textgrid
from pympi import Eaf
from scipy.signal import fftconvolve

RATE = 16000
LABELS = ("P", "I")


@dataclass
class Interview:
    """`tracks` and `turns` are the participant's, and then the interviewer's."""

    tracks: np.ndarray
    turns: tuple[list, list]

    def mono(self, rng):
        return self.tracks.sum(axis=0) + rng.normal(0, 3e-4, self.tracks.shape[1])

    def stereo(self, rng, bleed_db=-14):
        """The participant is on channel 2. Each microphone hears the other late, and in a room."""
        room = 0.025 * rng.normal(size=4800) * np.exp(-np.arange(4800) / 700)
        room[:50], room[50] = 0, 1
        room *= 10 ** (bleed_db / 20) / np.linalg.norm(room)
        bleed = fftconvolve(self.tracks, room[None])[::-1, : self.tracks.shape[1]]
        gains = 10 ** (rng.uniform(-4, 4, 2) / 20)
        return (self.tracks + bleed)[::-1].T * gains + rng.normal(0, 3e-4, self.tracks.T.shape)

    def frames(self, spans):
        """Which hundredths of a second lie in the spans."""
        times = np.arange(self.tracks.shape[1] // 160) / 100
        return np.any(
            [np.zeros(len(times)), *((a <= times) & (times < b) for a, b in spans)], axis=0
        )

    def write_turns(self, path):
        rows = sorted(
            (*span, who) for who, own in zip(LABELS, self.turns, strict=True) for span in own
        )
        WRITERS[path.suffix](path, [(round(a, 3), round(b, 3), who) for a, b, who in rows])


def trimmed(samples):
    """From its first to its last sound."""
    power = np.convolve(samples**2, np.ones(320), "same")
    loud = np.flatnonzero(power > power.max() / 1000)
    return samples[loud[0] : loud[-1]]


def make_interview(own, others, rng, *, share=0.3, seconds=np.inf, overlaps=0.25):
    """The interviewer has about that share of the speech, or a little more.

    Turns last up to 20 s. The share `overlaps` of them begin before the last has ended.
    """
    queues = [[trimmed(x) for x in reversed(side)] for side in (own, others)]
    gains = [0.05 * 10 ** rng.uniform(-0.15, 0.15) / np.concatenate(q).std() for q in queues]
    placed, spoken, now, who = [], [0, 0], 0.5, int(rng.random() < 0.5 and share > 0)
    while queues[who]:
        owed = share / (1 - share) * spoken[0] - spoken[1]
        until = now + min(max(owed, 0.1) if who else rng.uniform(1, 20), 14)
        while queues[who] and now < until:
            samples = gains[who] * queues[who].pop()
            placed.append((who, now, samples))
            spoken[who] += len(samples) / RATE
            end = now + len(samples) / RATE
            now = end + rng.uniform(0.15, 0.8)
        who = int(spoken[1] < share * sum(spoken))
        if not who and now > seconds:
            break
        if who != placed[-1][0]:
            now = end + (
                -rng.uniform(0.1, 0.7) if rng.random() < overlaps else rng.uniform(0.1, 2.5)
            )
    tracks, turns = np.zeros((2, int((end + 1.5) * RATE))), ([], [])
    for who, start, samples in placed:
        tracks[who, int(start * RATE) :][: len(samples)] += samples
        turns[who].append((start, start + len(samples) / RATE))
    return Interview(tracks, turns)


def write_audio(path, samples):
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, samples / max(np.abs(samples).max(), 1), RATE)


def _rttm(path, rows):
    lines = (
        f"SPEAKER {path.stem} 1 {a} {b - a:.3f} <NA> <NA> {who} <NA> <NA>\n" for a, b, who in rows
    )
    path.write_text("".join(lines))


def _webvtt(path, rows):
    def clock(seconds):
        return f"{int(seconds // 3600):02}:{int(seconds // 60 % 60):02}:{seconds % 60:06.3f}"

    cues = (f"{clock(a)} --> {clock(b)}\n<v {who}>Some words.</v>\n\n" for a, b, who in rows)
    path.write_text("WEBVTT\n\n" + "".join(cues))


def _textgrid(path, rows):
    grid, end = textgrid.Textgrid(), max(b for _, b, _ in rows)
    for label in LABELS:
        intervals = [(a, b, "some words") for a, b, who in rows if who == label]
        grid.addTier(textgrid.IntervalTier(label, intervals, 0, end))
    grid.save(str(path), "long_textgrid", includeBlankSpaces=True)


def _eaf(path, rows):
    file = Eaf()
    for label in LABELS:
        file.add_tier(f"speech@{label}", part=label)
    for start, end, who in rows:
        file.add_annotation(f"speech@{who}", round(1000 * start), round(1000 * end), "some words")
    file.to_file(str(path))


WRITERS = {".rttm": _rttm, ".vtt": _webvtt, ".TextGrid": _textgrid, ".eaf": _eaf}
