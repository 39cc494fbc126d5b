"""Who is heard on which channel, where each person has a microphone that also hears the other."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from voxtraits.audio.spans import Span, longer, merged, where

FRAME_SECONDS = 0.01
# A channel is loud this far above its noise, and at most so far below its speech.
ABOVE_NOISE_DB, BELOW_SPEECH_DB = 10, 35
# One source gives one difference between the channels. Two people's lie at least this far apart.
MIN_APART_DB = 8
# Sound is more than bleed from this far above it, or from a quarter of the way to the other person.
MARGIN_DB = 10
# Bleed comes late and rings on, so it is held against the source's peak in so many frames.
HELD_FRAMES, EARLY_FRAMES = 15, 2
# A call through a loudspeaker returns the other side as an echo, after so many frames.
ECHO_FRAMES, MIN_ECHO_CORRELATION = range(8, 100), 0.15
# A shorter sound is a click or a bump.
MAX_GAP_SECONDS, MIN_SOUND_SECONDS = 0.3, 0.25


def frame_power(samples: np.ndarray, rate: int) -> np.ndarray:
    """From (samples, channels) to (frames, channels)."""
    starts = np.arange(0, len(samples), FRAME_SECONDS * rate).astype(int)
    return np.add.reduceat(np.square(samples - samples.mean(axis=0)), starts)


def find_sides(
    pieces: list[tuple[float, np.ndarray]], channel: int | None
) -> tuple[list[Span], list[Span]]:
    """When a channel's own source sounds, and when those of the other channels do.

    `pieces` have their start and their `frame_power`. Without a `channel`, it is the loudest.
    Both lists are empty where the channels hear the same.
    """
    first = pieces[0][0]
    places = [round((start - first) / FRAME_SECONDS) for start, _ in pieces]
    power = np.zeros((places[-1] + len(pieces[-1][1]), pieces[0][1].shape[1]), np.float32)
    for place, (_, own) in zip(places, pieces, strict=True):
        power[place : place + len(own)] = own
    index = channel - 1 if channel else int(power.sum(axis=0).argmax())
    pair = power[:, index], np.delete(power, index, axis=1).max(axis=1)
    floor = float(power.max()) * 1e-8 + 1e-20
    own, other = (10 * np.log10(np.convolve(p, np.ones(3))[1:-1] + floor) for p in pair)
    own_delay, other_delay = _echo_delay(own, other), _echo_delay(other, own)
    own_lead = _lead(own, _with_shifted(other, -own_delay))
    other_lead = _lead(other, _with_shifted(own, -other_delay))
    apart = own_lead + other_lead
    if apart < MIN_APART_DB:
        # With one source that is far louder elsewhere, this channel has only its bleed.
        whole = first, first + FRAME_SECONDS * len(power)
        return [], [whole] if channel and own_lead < -MARGIN_DB else []
    margin = min(apart / 4, MARGIN_DB)
    own_sounds, other_sounds = (
        longer(merged(where(frames, FRAME_SECONDS, first), MAX_GAP_SECONDS), MIN_SOUND_SECONDS)
        for frames in (
            _sounds(own, _with_shifted(other, other_delay), other_lead - margin),
            _sounds(other, _with_shifted(own, own_delay), own_lead - margin),
        )
    )
    return own_sounds, other_sounds


def _echo_delay(source: np.ndarray, other: np.ndarray) -> int:
    """After how many frames the source's rises come again in the other channel. 0 if they don't."""
    a, b = (np.diff(level).clip(0, MARGIN_DB) for level in (source, other))
    if len(a) < 2 * ECHO_FRAMES.stop:
        return 0
    a, b = ((rises - rises.mean()) / (rises.std() + 1e-9) for rises in (a, b))
    likeness = {delay: a[:-delay] @ b[delay:] / len(a) for delay in range(1, ECHO_FRAMES.stop)}
    likeness[0] = a @ b / len(a)
    best = max(likeness, key=likeness.__getitem__)
    return best if best in ECHO_FRAMES and likeness[best] > MIN_ECHO_CORRELATION else 0


def _with_shifted(level: np.ndarray, frames: int) -> np.ndarray:
    """The higher of the level, and the level so many frames before."""
    return np.maximum(level, np.roll(level, frames))


def _lead(level: np.ndarray, rival: np.ndarray) -> float:
    """By how much a channel is the louder in its own loudest frames, in which its owner speaks."""
    loudest = level >= np.quantile(level, 0.99)
    return float(np.median((level - rival)[loudest]))


def _sounds(level: np.ndarray, rival: np.ndarray, bleed_db: float) -> np.ndarray:
    """The frames that are loud, and more than the rival's bleed, which lies so far below it."""
    noise, speech = np.quantile(level, [0.05, 0.99])
    held = np.pad(rival, (HELD_FRAMES, EARLY_FRAMES), "edge")
    peaks = sliding_window_view(held, HELD_FRAMES + EARLY_FRAMES + 1).max(axis=1)
    is_loud = level > max(noise + ABOVE_NOISE_DB, speech - BELOW_SPEECH_DB)
    return np.asarray(is_loud & (level > peaks - bleed_db))
